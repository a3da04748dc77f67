import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { stringify } from 'lossless-json';
import { messageOf } from '../../../../system/abort.js';
import type { Ledger } from '../ledger.js';
import { answerCall } from './contract-call.js';
import { CONTRACT_ROUTES } from './contract-routes.js';
import { errorReply, type RestReply } from './reply.js';
import { ROUTES } from './routes.js';

/** The mirror node's REST API. */
export async function serveMirror(ledger: Ledger, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const url = new URL(`http://127.0.0.1/${request.url?.slice(1) ?? ''}`);
  const isCall = request.method === 'POST' && url.pathname === '/api/v1/contracts/call';
  const sent = isCall ? await json(request).catch(() => undefined) : undefined;
  const { status, body } = await ledger
    .exclusively(() => (isCall ? answerCall(ledger, sent) : answerQuery(ledger, url)))
    .catch((error: unknown) => errorReply(500, messageOf(error)));
  response.writeHead(status, { 'content-type': 'application/json' }).end(stringify(body));
}

function answerQuery({ state, asOf }: Ledger, url: URL): RestReply {
  const path = /^\/api\/v1(\/.*?)\/?$/.exec(url.pathname)?.[1] ?? '';
  const route = [...ROUTES, ...CONTRACT_ROUTES].find(([pattern]) => pattern.test(path));
  if (!route) return errorReply(400, `NOT_SUPPORTED: the simulated mirror has no route ${url.pathname}`);
  const [pattern, parameters, answer] = route;
  const unknown = [...url.searchParams.keys()].find((name) => !parameters.includes(name));
  if (unknown) return errorReply(400, `NOT_SUPPORTED: the simulated mirror has no parameter ${unknown} here`);
  if (url.searchParams.getAll('timestamp').some((bound) => !/^((gte?|lte?|eq):)?\d+(\.\d{1,9})?$/.test(bound)))
    return errorReply(400, 'Invalid parameter: timestamp');
  const id = (pattern.exec(path)?.[1] ?? '').toLowerCase().replace(/^(?=[\da-f]{40,64}$)/, '0x');
  const body = answer({ state, url, asOf, id });
  return body ? { status: 200, body } : errorReply(404, 'Not found');
}
