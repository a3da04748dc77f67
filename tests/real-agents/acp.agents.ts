import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { AgentBench } from '../fixtures/acp-turn.js';
import { inOrder, startModelServer, TOKENS } from '../support/model-server/index.js';
import { Project, spec } from '../support/project.js';
import { realAgent } from '../support/real-agents.js';

const gemini = (url: string) => ({ ...realAgent('gemini', url), provider: 'acp', args: ['--acp'] });

function projectFor(url: string) {
  const generator = { ...gemini(url), repairModel: 'gemini-2.5-flash-lite' };
  return new Project({ 'specs/x.yaml': spec({ generator, requiredFiles: ['a.txt', 'b.txt'] }) });
}

test('gemini --acp repairs a failure in its own conversation, and its tokens are counted', async () => {
  const server = await startModelServer((conversation) =>
    inOrder(conversation, conversation.earlierTurns ? { shell: 'echo b > b.txt' } : { write: 'a.txt', content: 'a' }),
  );
  const project = projectFor(server.url);

  const { code, output } = await project.run();

  expect(code, output).toBe(0);
  expect(server.requests.map(({ model, earlierTurns }) => [model, earlierTurns])).toEqual([
    ['gemini-2.5-pro', 0],
    ['gemini-2.5-pro', 0],
    ['gemini-2.5-flash-lite', 1],
    ['gemini-2.5-flash-lite', 1],
  ]);
  const used = (calls: number) => ({
    inputTokens: calls * TOKENS.input,
    cachedTokens: calls * TOKENS.cached,
    outputTokens: calls * TOKENS.output,
    costUsd: null,
  });
  expect(project.report).toMatchObject({ usage: used(4), history: [{ usage: used(2) }, { usage: used(2) }] });
  expect(project.artifact('logs/repair-attempt-2.log')).toContain('[execute] echo b > b.txt');
});

test('gemini --acp: a 401 aborts with no attempt spent', async () => {
  const server = await startModelServer(() => ({ status: 401 }));
  const project = projectFor(server.url);
  const startedAt = Date.now();

  const { code, output } = await project.run();

  expect(code, output).toBe(3);
  expect(output).toContain('The agent is not logged in');
  expect(project.report).toMatchObject({ attempts: 0, history: [{ commit: null }] });
  expect(Date.now() - startedAt).toBeLessThan(45_000);
});

test('gemini --acp cannot write when it may only read', async () => {
  const server = await startModelServer((conversation) => inOrder(conversation, { write: 'a.txt', content: 'a' }));
  const bench = new AgentBench();

  await bench.agent({ ...gemini(server.url), permissions: 'read-only' }).work(bench.turn());

  expect(bench.eventsOf('warning')[0].message).toContain('refused permission');
  expect(bench.exists('workspace/a.txt')).toBe(false);
});

test("gemini --acp, as a judge, may use the MCP server's tools but no shell", async () => {
  const results = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'b', version: '1' } },
    'tools/list': { tools: [{ name: 'look', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: 'a blue page' }] },
  };
  const browser = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return void response.writeHead(202).end();
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
  });
  await once(browser.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => browser.close().closeAllConnections());
  const server = await startModelServer((conversation) => inOrder(conversation, { mcp: 'look' }, { shell: 'touch a' }));
  const bench = new AgentBench();
  const mcp = { name: 'browser', url: `http://127.0.0.1:${browser.address().port}/mcp` };

  await bench.agent(gemini(server.url)).work(bench.turn({ mcp }));

  expect(server.requests.at(-1).toolResults).toEqual([
    expect.stringContaining('a blue page'),
    expect.stringContaining('canceled'),
  ]);
  expect(bench.exists('workspace/a')).toBe(false);
});
