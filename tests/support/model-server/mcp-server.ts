import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { z } from 'zod';

/** An MCP server on loopback with one tool, `record_verdict`. It closes when the test ends. */
export async function startMcpServer() {
  const verdicts: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const mcp = new McpServer({ name: 'verdicts', version: '1.0.0' });
    mcp.registerTool(
      'record_verdict',
      { description: 'Records a verdict.', inputSchema: { verdict: z.string() } },
      (input) => {
        verdicts.push(input.verdict);
        return { content: [{ type: 'text', text: 'The verdict is recorded.' }] };
      },
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { name: 'harness', url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`, verdicts };
}
