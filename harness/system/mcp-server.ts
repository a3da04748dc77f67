import type http from 'node:http';
import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { serveInSecret } from './serve.js';

export const MCP_NAME = 'harness';

export interface ToolServer {
  url: string;
  /** Resolves once the call under way has ended. */
  close(): Promise<void>;
}

/** Serves tools on loopback, one call at a time. `abandoned` fires if the caller hangs up. */
export async function serveTools(
  tools: Tool[],
  call: (name: string, args: unknown, abandoned: AbortSignal) => Promise<CallToolResult>,
): Promise<ToolServer> {
  let queue: Promise<unknown> = Promise.resolve();

  async function handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    // These are slow to load, and most turns call no tool.
    const [{ Server }, { StreamableHTTPServerTransport }, { CallToolRequestSchema, ListToolsRequestSchema }] =
      await Promise.all([
        import('@modelcontextprotocol/sdk/server/index.js'),
        import('@modelcontextprotocol/sdk/server/streamableHttp.js'),
        import('@modelcontextprotocol/sdk/types.js'),
      ]);
    const server = new Server({ name: MCP_NAME, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
      const result = queue.then(() => call(params.name, params.arguments, signal));
      queue = result.catch(() => {});
      return result;
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }

  const listener = await serveInSecret((request, response) =>
    handle(request, response).catch(() => response.destroy()),
  );
  return {
    url: listener.url,
    async close(): Promise<void> {
      listener.close();
      await queue;
    },
  };
}
