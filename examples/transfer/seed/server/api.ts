import type { IncomingMessage, ServerResponse } from 'node:http';

export function handleApi(_request: IncomingMessage, response: ServerResponse): void {
  response.writeHead(501).end();
}
