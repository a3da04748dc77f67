import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Tool, ToolResult } from './tool.js';

export const MCP_NAME = 'harness';

export interface ToolServer {
  url: string;
  /** Resolves once the call under way has ended. */
  close(): Promise<void>;
}

/** Serves the judge's tools on loopback, one call at a time. The path is a secret, so the app's page cannot call them. */
export async function serveTools(
  tools: Tool[],
  call: (name: string, args: unknown) => Promise<ToolResult>,
): Promise<ToolServer> {
  const route = `/${randomUUID()}`;
  let queue: Promise<unknown> = Promise.resolve();

  async function handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (request.url !== route) return void response.writeHead(404).end();
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const server = new Server({ name: MCP_NAME, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(({ definition }) => definition) }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      const result = queue.then(() => call(params.name, params.arguments));
      queue = result.catch(() => {});
      return result;
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }

  const listener = http.createServer(
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}${route}`,
    async close(): Promise<void> {
      listener.close().closeAllConnections();
      await queue;
    },
  };
}
