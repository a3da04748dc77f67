import { describe, expect, test } from 'vitest';
import { answer, isAllowed } from '../../harness/agents/acp/permissions.js';
import { usageOf } from '../../harness/agents/acp/usage.js';
import { AgentBench, SCRIPTED_AGENT } from '../fixtures/acp-turn.js';
import { isAlive } from '../support/project.js';

const PROMPT = 'session/prompt';
const DONE = { say: 'Done.' };
const OPTIONS = ['allow_always', 'reject_always', 'allow_once', 'reject_once'].map((kind) => ({
  kind,
  optionId: `id-${kind}`,
  name: 'Yes',
}));

const call = (toolCallId, keys) => ({ update: { sessionUpdate: 'tool_call', toolCallId, title: 'tool', ...keys } });
const cost = (amount) => ({
  update: { sessionUpdate: 'usage_update', used: 9, size: 99, cost: { amount, currency: 'USD' } },
});

function start(script, { config = {}, turn = {}, settings = {}, args = [] } = {}) {
  const bench = new AgentBench();
  bench.redactor.add(['sk-very-secret-key']);
  const command = { command: process.execPath, args: [SCRIPTED_AGENT, ...args] };
  const agent = bench.agent({ provider: 'acp', ...command, env: bench.scripted(script), ...config }, settings);
  return { bench, result: agent.work(bench.turn(turn)) };
}

test('updates become events; stray lines, a split secret and a refusal to exit do no harm', async () => {
  const usage = { totalTokens: 1050, inputTokens: 1000, outputTokens: 50, cachedReadTokens: 400 };
  const steps = [
    { print: 'Loading plugins…' },
    { print: '{"level":"info"}' },
    { say: 'The key is sk-very-' },
    { say: 'secret-key.' },
    call('1', { kind: 'execute', status: 'pending', rawInput: { command: 'cat' } }),
    { update: { sessionUpdate: 'tool_call_update', toolCallId: '1', rawInput: { command: 'cat ../x' } } },
    { update: { sessionUpdate: 'tool_call_update', toolCallId: '1', status: 'completed' } },
    call('2', { kind: 'read', locations: [{ path: '/etc/hosts' }], rawInput: { file_path: 'a.txt' } }),
    { linger: true, respond: { stopReason: 'end_turn', usage } },
  ];
  const env = { ANTHROPIC_API_KEY: 'login', DATABASE_URL: 'private' };
  const prompt = 'é'.repeat(500_000);
  const { bench, result } = start({ [PROMPT]: steps }, { turn: { env, prompt } });

  expect(await result).toMatchObject({ ending: 'finished', session: { id: 'new-session' } });
  expect(bench.events).toEqual([
    { type: 'text', text: 'The key is [redacted].' },
    { type: 'tool-call', name: 'execute', command: 'cat ../x', paths: [] },
    { type: 'tool-call', name: 'read', paths: ['/etc/hosts', bench.path('workspace/a.txt')] },
    { type: 'usage', usage: { inputTokens: 1000, cachedTokens: 400, outputTokens: 50, steps: null, costUsd: null } },
  ]);
  expect(bench.read('logs/agent.log')).toContain('Loading plugins…');
  expect(bench.read('logs/agent.log')).not.toMatch(/sk-very|secret-key/);
  expect(bench.received(PROMPT)[0].prompt[0].text === prompt).toBe(true);
  const [started] = bench.received('start');
  expect(started.env.ANTHROPIC_API_KEY).toBe('login');
  expect(started.env).not.toHaveProperty('DATABASE_URL');
  expect(isAlive(started.pid)).toBe(false);
});

describe('a resumed turn', () => {
  const turn = { resume: { id: 'old', totals: { costUsd: 1 } } };

  test("leaves out the replayed past and the earlier turns' cost", async () => {
    const past = [{ say: 'Earlier.\n' }, call('0', { status: 'completed' })];
    const { bench, result } = start({ 'session/load': past, [PROMPT]: [DONE, cost(1.5)] }, { turn });

    expect((await result).session).toMatchObject({ id: 'old', totals: { costUsd: 1.5 } });
    expect(bench.events).toMatchObject([{ text: 'Done.' }, { usage: { inputTokens: null, costUsd: 0.5 } }]);
  });

  test.each([
    ['could not resume', { 'session/load': [{ error: [-32002, 'No such session'] }] }],
    ['too long', { [`${PROMPT} old`]: [{ respond: { stopReason: 'max_tokens' } }] }],
  ])('starts afresh with a warning: %s', async (warning, script) => {
    const { bench, result } = start({ ...script, [PROMPT]: [DONE] }, { turn });

    expect(await result).toMatchObject({ ending: 'finished', session: { id: 'new-session' } });
    expect(bench.eventsOf('warning')).toEqual([{ type: 'warning', message: expect.stringContaining(warning) }]);
  });
});

describe('the agent is asked to cancel, and then ended,', () => {
  test('when it falls silent', async () => {
    const { bench, result } = start({ [PROMPT]: [DONE, { awaitCancel: true }] }, { settings: { idleMs: 2500 } });

    expect(await result).toMatchObject({ ending: 'stopped', summary: expect.stringContaining('printing nothing') });
    expect(bench.received('session/cancel')).toEqual([{ sessionId: 'new-session' }]);
  });

  test('when the run is cancelled, even if it does not answer', async () => {
    const controller = new AbortController();
    const onEvent = () => controller.abort(new Error('cancelled by the user'));
    const steps = [{ say: 'Working.\n', hang: true }];
    const { bench, result } = start({ [PROMPT]: steps }, { turn: { signal: controller.signal, onEvent } });

    await expect(result).rejects.toThrow('cancelled by the user');
    expect(bench.received('session/cancel')).toHaveLength(1);
    expect(isAlive(bench.received('start')[0].pid)).toBe(false);
  });
});

const banner = { respond: { sessionId: 's', _meta: { piAcp: { startupInfo: 'pi v1' } } } };
const silentProgram = { command: '/bin/sh', args: ['-c', 'cat >/dev/null'], timeoutMs: 200 };

test.each([
  ['is not logged in', { 'session/new': [{ error: [-32000, 'Authentication required'] }] }, {}],
  ['is being rate-limited', { [PROMPT]: [call('1'), { error: [429, 'Try again later.'] }] }, {}],
  ['no output and no tool call', { 'session/new': [banner], [PROMPT]: [{ say: 'pi v1' }] }, {}],
  ['breaks the protocol', { [PROMPT]: [DONE, { respond: {} }] }, {}],
  ['cannot be started (ENOENT)', {}, { command: '/nowhere/agent' }],
  ['unknown flag', {}, { command: '/bin/sh', args: ['-c', 'echo unknown flag >&2; exit 2'] }],
  ['time limit of 200 ms before it took the prompt', {}, silentProgram],
])('an infrastructure abort: %s', async (message, script, config) => {
  await expect(start(script, { config }).result).rejects.toMatchObject({
    code: 'infrastructure',
    message: expect.stringContaining(message),
  });
});

test('a rate limit leaves a conversation to resume only once work has begun', async () => {
  const limited = (...steps) =>
    start({ [PROMPT]: [...steps, { error: [429, 'Try again later.'] }] }).result.catch((error) => error);

  expect(await limited()).toMatchObject({ reason: 'rate-limit', session: undefined });
  expect(await limited(call('1'))).toMatchObject({ reason: 'rate-limit', session: { id: expect.any(String) } });
});

test('an agent that dies at work has crashed', async () => {
  const { result } = start({ [PROMPT]: [call('1'), { print: 'out of memory' }, { exit: 7 }] });

  expect(await result).toMatchObject({ ending: 'crashed', exitCode: 7, output: 'out of memory' });
});

describe('the model', () => {
  const turn = { model: 'small' };

  test("is set through the session's option", async () => {
    const configOptions = [{ id: 'llm', category: 'model' }];
    const script = { 'session/new': [{ respond: { sessionId: 's', configOptions } }], [PROMPT]: [DONE] };
    const { bench, result } = start(script, { turn });
    await result;

    expect(bench.received('session/set_config_option')).toEqual([{ sessionId: 's', configId: 'llm', value: 'small' }]);
  });

  test('fills a placeholder', async () => {
    const { bench, result } = start({ [PROMPT]: [DONE] }, { turn, args: ['--model={model}'] });
    await result;

    expect(bench.received('start')[0].args).toEqual(['--model=small']);
  });

  test('is otherwise refused by name', async () => {
    const { bench, result } = start({}, { turn });

    await expect(result).rejects.toThrow('"scripted" cannot be set to the model "small"');
    expect(bench.received(PROMPT)).toEqual([]);
  });
});

describe('a judge', () => {
  const mcp = { name: 'browser', url: 'http://127.0.0.1:1/mcp' };

  test("gets the MCP server, and only that server's tools and reads", async () => {
    const able = { protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } };
    const asks = [
      { title: 'mcp__browser__click' },
      { kind: 'read' },
      { title: 'mcp__mail__send' },
      { title: 'mcp__browser__click; rm x', kind: 'execute' },
    ].map((keys, id) => ({ ask: { toolCall: { toolCallId: String(id), ...keys }, options: OPTIONS } }));
    const { bench, result } = start({ initialize: [{ respond: able }], [PROMPT]: asks }, { turn: { mcp } });
    await result;

    expect(bench.received('session/new')[0].mcpServers).toEqual([{ type: 'http', ...mcp, headers: [] }]);
    expect(bench.received('answer').map(({ outcome }) => outcome.optionId)).toEqual([
      'id-allow_once',
      'id-allow_once',
      'id-reject_once',
      'id-reject_once',
    ]);
  });

  test('is refused if it cannot use MCP over HTTP', async () => {
    await expect(start({}, { turn: { mcp } }).result).rejects.toThrow('"scripted" cannot be a judge');
  });
});

test.each([
  ['allow', ['read', 'search', 'edit', 'execute', 'other']],
  ['read-only', ['read', 'search']],
  ['deny', []],
])('permissions: %s', (permissions, allowed) => {
  const kinds = ['read', 'search', 'edit', 'execute', 'other'];

  expect(kinds.filter((kind) => isAllowed({ toolCallId: '1', kind }, permissions, undefined))).toEqual(allowed);
});

test('a restricted agent is never given a standing permission', () => {
  expect(answer([OPTIONS[0]], true, false)).toEqual({ outcome: { outcome: 'cancelled' } });
  expect(answer([OPTIONS[0]], true, true).outcome).toMatchObject({ optionId: 'id-allow_always' });
});

test.each([
  ['all inclusive', 'other', { totalTokens: 1050, inputTokens: 1000, outputTokens: 50 }],
  ['all apart', 'other', { totalTokens: 1050, inputTokens: 600, outputTokens: 30 }],
  ['thoughts outside the total', 'gemini-cli', { totalTokens: 1030, inputTokens: 1000, outputTokens: 30 }],
])('tokens are counted once: %s', (_, name, reported) => {
  expect(usageOf({ ...reported, cachedReadTokens: 400, thoughtTokens: 20 }, name)).toMatchObject({
    inputTokens: 1000,
    cachedTokens: 400,
    outputTokens: 50,
  });
});
