import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from './abort.js';

export interface JsonServer {
  url: string;
  close(): void;
}

/** Answers each request with JSON, on loopback. The path is a secret, so that no page of the app can call it. */
export async function serveJson(answer: (query: URLSearchParams) => Promise<unknown>): Promise<JsonServer> {
  const route = `/${randomUUID()}`;
  const server = http.createServer((request, response) => {
    const [path, query] = (request.url ?? '').split('?');
    if (path !== route) return void response.writeHead(404).end();
    answer(new URLSearchParams(query)).then(
      (value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value ?? null)),
      (error: unknown) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${route}`,
    close: () => server.close().closeAllConnections(),
  };
}
