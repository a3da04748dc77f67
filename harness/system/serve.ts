import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from './abort.js';

export interface LoopbackServer {
  url: string;
  close(): void;
}

export async function serve(listener: http.RequestListener): Promise<LoopbackServer> {
  const server = http.createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Serves one path, which is a secret, so that no page of the app can call it. */
export async function serveInSecret(listener: http.RequestListener): Promise<LoopbackServer> {
  const route = `/${randomUUID()}`;
  const server = await serve((request, response) =>
    request.url?.split('?')[0] === route ? listener(request, response) : response.writeHead(404).end(),
  );
  return { ...server, url: server.url + route };
}

export function serveJson(answer: (query: URLSearchParams, body: string) => Promise<unknown>): Promise<LoopbackServer> {
  return serveInSecret((request, response) =>
    text(request)
      .then((body) => answer(new URLSearchParams(request.url?.split('?')[1]), body))
      .then(
        (value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value ?? null)),
        (error: unknown) => response.writeHead(500).end(messageOf(error)),
      ),
  );
}
