import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { accounts, Refusal, reset, transfers, type Order } from './bank.ts';
import { transfer } from './transfer.ts';

export function handleApi(request: IncomingMessage, response: ServerResponse): void {
  const reply = ([status, body]: [number, unknown]): void =>
    void response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  route(request).then(reply, (error: Error) =>
    reply([error instanceof Refusal ? error.status : 400, { error: error.message }]),
  );
}

async function route(request: IncomingMessage): Promise<[number, unknown]> {
  switch (`${request.method} ${request.url}`) {
    case 'GET /accounts':
      return [200, accounts];
    case 'GET /transfers':
      return [200, transfers];
    case 'POST /reset':
      reset();
      return [200, accounts];
    case 'POST /transfers': {
      const key = request.headers['idempotency-key'];
      if (typeof key !== 'string' || !key) throw new Refusal(400, 'An Idempotency-Key header is required');
      return [201, transfer(key, (await json(request)) as Order)];
    }
    default:
      throw new Refusal(404, 'No such route');
  }
}
