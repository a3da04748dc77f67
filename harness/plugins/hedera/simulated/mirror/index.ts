import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { stringify } from 'lossless-json';
import { messageOf } from '../../../../system/abort.js';
import type { Ledger } from '../ledger.js';
import { notSimulated, NotSimulated } from '../state.js';
import { answerCall } from './contract-call.js';
import { CONTRACT_ROUTES } from './contract-routes.js';
import { BadRequest } from './paging.js';
import { errorReply, type RestReply } from './reply.js';
import { ROUTES } from './routes.js';
import { TOKEN_ROUTES } from './token-routes.js';

// What Hedera's mirror serves besides. Anything else is the app's mistake there too.
const OTHER_ROUTES =
  /^\/(accounts|contracts|schedules(\/[^/]+)?|blocks\/[^/]+|network\/[\w-]+|accounts\/[^/]+\/(rewards|hooks.*|airdrops\/\w+)|contracts\/[^/]+\/(state|results\/[\d.]+)|contracts\/results\/[^/]+\/(actions|opcodes)|tokens\/[^/]+\/nfts\/\d+\/transactions)$/;
const OTHER_PARAMETERS =
  /^(timestamp|account\.(balance|publickey)|block\.(hash|number)|transaction\.(hash|index)|internal|index|hbar|nonce|owner|type|name|publickey)$/;

/** The mirror node's REST API. */
export async function serveMirror(ledger: Ledger, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(`http://127.0.0.1/${request.url?.slice(1) ?? ''}`);
  const isCall = request.method === 'POST' && url.pathname === '/api/v1/contracts/call';
  const sent = isCall ? await json(request).catch(() => undefined) : undefined;
  const { status, body } = await ledger
    .exclusively(() => (isCall ? answerCall(ledger, sent) : answerQuery(ledger, url)))
    .catch((error: unknown) => {
      if (!(error instanceof NotSimulated))
        return errorReply(error instanceof BadRequest ? 400 : 500, messageOf(error));
      ledger.state.unsimulated.push(error.message);
      return errorReply(400, `NOT_SUPPORTED: ${error.message}`);
    });
  response.writeHead(status, { 'content-type': 'application/json' }).end(stringify(body));
}

function answerQuery({ state, asOf }: Ledger, url: URL): RestReply {
  const path = /^\/api\/v1(\/.*?)\/?$/.exec(url.pathname)?.[1] ?? '';
  const route = [...ROUTES, ...TOKEN_ROUTES, ...CONTRACT_ROUTES].find(([pattern]) => pattern.test(path));
  if (!route)
    return OTHER_ROUTES.test(path) ? notSimulated(`The mirror's route ${path}`) : errorReply(404, 'Not found');
  const [pattern, parameters, answer] = route;
  const unknown = [...url.searchParams.keys()].find((name) => !parameters.includes(name));
  if (unknown && OTHER_PARAMETERS.test(unknown)) notSimulated(`The parameter ${unknown} of the mirror's route ${path}`);
  if (unknown) return errorReply(400, `Unknown query parameter: ${unknown}`);
  const [, name = '', part = ''] = pattern.exec(path)!;
  const body = answer({ state, url, asOf, part, id: name.toLowerCase().replace(/^(?=[\da-f]{40,64}$)/, '0x') });
  return body ? { status: 200, body } : errorReply(404, 'Not found');
}
