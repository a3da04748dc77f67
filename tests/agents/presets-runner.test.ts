import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AgentBench } from '../support/agent-turn.js';
import { isAlive, shellAgent, type Files } from '../support/project.js';

/** A preset whose program is a shell script. */
function fake(provider: string, script: string, keys: object = {}, files: Files = {}) {
  return new AgentBench({ provider, command: './cli', ...keys }, { cli: `#!/bin/sh\n${script}`, ...files });
}

const print = (...events: object[]) => events.map((event) => `echo '${JSON.stringify(event)}'\n`).join('');

const INIT = { type: 'system', subtype: 'init', session_id: 'new' };
const USAGE = { input_tokens: 10, cache_read_input_tokens: 20, cache_creation_input_tokens: 30, output_tokens: 5 };
const SAYS = { type: 'assistant', message: { id: 'm1', content: [{ type: 'text', text: 'Hi' }], usage: USAGE } };
const RESULT = { type: 'result', subtype: 'success', is_error: false, usage: USAGE };
const retry = (status: number) => ({ type: 'system', subtype: 'api_retry', error_status: status, error: 'refused' });
const MCP = { name: 'harness', url: 'http://127.0.0.1:1/mcp' };

describe('how a turn ends', () => {
  test('an agent that finishes and never exits is ended, and has finished', async () => {
    const script = `echo $$ > pid\n${print(INIT, SAYS, RESULT)}while sleep 1; do echo '{"type":"heartbeat"}'; done`;
    const benches = [fake('claude', script), fake('command', script)];
    for (const result of await Promise.all(benches.map((bench) => bench.work()))) {
      expect(result).toMatchObject({ ending: 'finished', exitCode: null });
    }
    expect(benches.map((bench) => isAlive(bench.read('seed/pid')))).toEqual([false, false]);
  });

  test.each([
    ['no final event', print(INIT, SAYS), 'exited without its final event'],
    ['work after the final event', print(INIT, RESULT, SAYS), 'exited without its final event'],
    ['success with exit 7', `${print(INIT, SAYS, RESULT)}exit 7`, 'exited with code 7'],
    [
      'an error with exit 0',
      print(INIT, SAYS, { ...RESULT, subtype: 'error_max_turns' }),
      'reported an error (error_max_turns)',
    ],
    ['an old 429 on stderr', `echo status 429 >&2\n${print(INIT, SAYS)}exit 1`, 'exited with code 1'],
  ])('%s is a crash', async (_, script, summary) => {
    expect(await fake('claude', script).work()).toMatchObject({ ending: 'crashed', summary });
  });

  test('a time limit is the cause, whatever the agent says as it goes', async () => {
    const cancelled = print({ type: 'result', is_error: true, result: 'Cancelled' });
    const bench = fake('claude', `bye() { ${cancelled}exit; }\ntrap bye TERM\n${print(INIT, SAYS)}sleep 60 & wait`, {
      timeoutMs: 1000,
    });
    const result = await bench.work();
    expect(result).toMatchObject({
      ending: 'stopped',
      summary: expect.stringContaining('time limit'),
      session: { id: 'new' },
    });
    expect(bench.usage).toEqual({ inputTokens: 60, cachedTokens: 20, outputTokens: null, steps: 1, costUsd: null });
  });

  test('a listener can stop the turn at its first usage', async () => {
    const cap = new AbortController();
    const working = fake('claude', `${print(INIT, SAYS)}sleep 600`).work({
      signal: cap.signal,
      onEvent: ({ type }) => type === 'usage' && cap.abort(new Error('over the cap')),
    });
    await expect(working).rejects.toThrow('over the cap');
  });

  test('one 401 or a few 429s that pass are only a warning', async () => {
    const bench = fake('claude', print(INIT, retry(401), SAYS, retry(429), retry(429), SAYS, RESULT));
    expect((await bench.work()).ending).toBe('finished');
    expect(bench.warnings).toEqual([401, 429].map((status) => `A call to the model failed: refused (${status})`));
  });

  test.each([
    ['claude', `${print(INIT, retry(401), retry(401))}sleep 600`, {}, 'Claude Code is not logged in'],
    ['claude', print(INIT, SAYS, { ...RESULT, is_error: true, api_error_status: 429 }), {}, 'is being rate-limited'],
    ['cursor', `${print(INIT, SAYS)}echo "You've hit your usage limit" >&2; exit 1`, {}, 'is out of quota'],
    ['gemini', 'exit 41', {}, 'set GEMINI_API_KEY'],
    ['cursor', 'echo "Error: Authentication required." >&2; exit 1', {}, 'Run "agent login"'],
    ['opencode', '[ $1 = --version ] || sleep 600', { timeoutMs: 100 }, 'OpenCode had no answer from its model'],
    ['codex', '', { command: './missing' }, 'Codex is not installed'],
  ])('%s aborts the run: case %#', async (provider, script, keys, message) => {
    await expect(fake(provider, script, keys).work()).rejects.toMatchObject({
      code: 'infrastructure',
      message: expect.stringContaining(message),
    });
  });

  test('a resume that fails starts a new conversation, with the whole prompt', async () => {
    const bench = fake('claude', `cat > prompt\ncase "$*" in *--resume*) exit 1;; esac\n${print(INIT, SAYS, RESULT)}`);
    expect(await bench.work({ resume: { id: 'old' } })).toMatchObject({ ending: 'finished', session: { id: 'new' } });
    expect(bench.warnings).toEqual(['Claude Code could not resume its conversation, and started a new one.']);
    expect(bench.read('seed/prompt')).toBe('Build a greeter.');
  });
});

describe('events', () => {
  test("three events that repeat one message's usage count once", async () => {
    const bench = fake('claude', print(INIT, SAYS, SAYS, SAYS));
    await bench.work();
    expect(bench.usage).toMatchObject({ inputTokens: 60, steps: 1 });
  });

  test('tokens that a provider did not count are unknown', async () => {
    const stats = { total_tokens: 0, input_tokens: 0, cached: 0 };
    const bench = fake(
      'gemini',
      print({ type: 'message', role: 'assistant', content: 'Hi' }, { type: 'result', status: 'success', stats }),
    );
    await bench.work();
    expect(bench.usage).toEqual({ inputTokens: null, cachedTokens: null, outputTokens: null, steps: 1, costUsd: null });
  });

  test('a key within inline settings, or under an unusual name, stays out of the log', async () => {
    const env = { OPENCODE_CONFIG_CONTENT: '{"apiKey": "dummy-inline"}', AWS_BEARER_TOKEN_BEDROCK: 'dummy-bearer' };
    const bench = fake('opencode', 'echo "$OPENCODE_CONFIG_CONTENT $AWS_BEARER_TOKEN_BEDROCK"', { env });
    await bench.work();
    expect(bench.read(bench.log)).toBe('{"apiKey": "[redacted]"} [redacted]\n');
  });

  test('a secret in two pieces of a text arrives in one event, where it can be redacted', async () => {
    const pieces = ['It is hunter2-', 'hunter2.'].map((content) => ({ type: 'message', role: 'assistant', content }));
    const bench = fake('gemini', print(...pieces));
    bench.redactor.add(['hunter2-hunter2']);
    await bench.work();
    expect(bench.redactor.redactValues(bench.eventsOf('text'))).toEqual([{ type: 'text', text: 'It is [redacted].' }]);
  });
});

describe('how a turn starts', () => {
  const KEYS = [
    'CURSOR_API_KEY',
    'ANTHROPIC_API_KEY',
    'CODEX_API_KEY',
    'GEMINI_API_KEY',
    'GROQ_API_KEY',
    'STRIPE_API_KEY',
    'AWS_SECRET_ACCESS_KEY',
  ];

  test.each([
    ['cursor', 'CURSOR_API_KEY', '--model groq/m --resume old --extra'],
    ['claude', 'ANTHROPIC_API_KEY', '--model groq/m --resume old --extra'],
    ['codex', 'CODEX_API_KEY', '--model groq/m --extra resume old -'],
    ['gemini', 'GEMINI_API_KEY', '--model groq/m --resume old --extra'],
    ['opencode', 'GROQ_API_KEY', '--model groq/m --session old --extra'],
  ])('%s gets its own key and no other, and its plan starts and writes nothing', async (provider, key, ending) => {
    const bench = fake(provider, 'touch started', { model: 'groq/m', args: ['--extra'], env: { OWN: '1' } });
    const env = { ...bench.env, ...Object.fromEntries(KEYS.map((name) => [name, 'dummy'])) };
    const { argv, variables } = await bench.agent.plan(bench.turn({ env, resume: { id: 'old' }, mcp: MCP }));
    expect(argv[0]).toBe(bench.path('cli'));
    expect(argv.join(' ').slice(-ending.length)).toBe(ending);
    expect(variables.filter((name) => [...KEYS, 'OWN'].includes(name))).toEqual([key, 'OWN']);
    expect(fs.readdirSync(bench.path('seed'))).toEqual(['seed.txt']);
  });

  test('a CLI that is not on PATH is refused with how to install it', async () => {
    const bench = new AgentBench({ provider: 'gemini' });
    await expect(bench.agent.probe({ PATH: bench.path('seed') })).rejects.toThrow('npm install -g @google/gemini-cli');
  });

  test("a prompt past the CLI's limit is refused by name", async () => {
    await expect(fake('codex', '').work({ prompt: 'x'.repeat(1_048_577) })).rejects.toMatchObject({
      code: 'bad-spec',
      message: expect.stringContaining('has 1048577 characters, and Codex takes at most 1048576'),
    });
  });

  test("a seed's own settings apply during the turn, and are as they were after it", async () => {
    const own = '// Ours\n{ "advanced": { "dnsResolutionOrder": "verbatim" } }';
    const bench = fake('gemini', 'cp .gemini/settings.json seen.json', {}, { 'seed/.gemini/settings.json': own });
    await bench.work();
    expect(JSON.parse(bench.read('seed/seen.json')).advanced).toEqual({
      dnsResolutionOrder: 'verbatim',
      ignoreLocalEnv: true,
    });
    expect(bench.read('seed/.gemini/settings.json')).toBe(own);
  });

  test('settings are not written through a link', async () => {
    const bench = fake('gemini', '', {}, { 'outside/settings.json': '{}' });
    fs.symlinkSync(bench.path('outside'), bench.path('seed/.gemini'));
    await expect(bench.work()).rejects.toThrow('Remove the link');
    expect(bench.read('outside/settings.json')).toBe('{}');
  });
});

describe('provider: command', () => {
  test("{model} is the turn's model, plain lines are text, and usage stays unknown", async () => {
    const bench = new AgentBench({ command: '/bin/sh', args: ['-c', `echo {model}; echo '{"a":1}'`], model: 'large' });
    expect((await bench.work({ model: 'small' })).ending).toBe('finished');
    expect(bench.events).toEqual(['small', '{"a":1}'].map((text) => ({ type: 'text', text })));
  });

  test.each([
    [shellAgent('true', { model: 'm' }), '"model" would not be used'],
    [shellAgent('true', { repairModel: 'm' }), '"repairModel" would not be used'],
    [shellAgent('echo {model}'), 'it has no "model"'],
  ])('a model and arguments that do not fit are a bad spec: case %#', (generator, message) => {
    expect(() => new AgentBench(generator).agent).toThrow(
      expect.objectContaining({ code: 'bad-spec', message: expect.stringContaining(message) }),
    );
  });

  test("Cursor's usual arguments take the model", async () => {
    const bench = new AgentBench({ model: 'm' });
    const { argv } = await bench.agent.plan(bench.turn());
    expect(argv.slice(-5)).toEqual(['--workspace', bench.path('seed'), '--model', 'm', 'Build a greeter.']);
  });

  test('a judge is told of its MCP server in three ways', async () => {
    const bench = new AgentBench(shellAgent('echo {mcpUrl} $HARNESS_MCP_URL; cp .cursor/mcp.json seen.json'));
    await bench.work({ mcp: MCP });
    expect(bench.events).toEqual([{ type: 'text', text: `${MCP.url} ${MCP.url}` }]);
    expect(JSON.parse(bench.read('seed/seen.json'))).toEqual({ mcpServers: { harness: { url: MCP.url } } });
  });

  test('a prompt too long for an argument names the way out', async () => {
    await expect(new AgentBench(shellAgent('true')).work({ prompt: 'x'.repeat(3_000_000) })).rejects.toThrow(
      'Use {promptFile}',
    );
  });
});

test.each([
  ['claude', { env: { CLAUDE_CODE_USE_FOUNDRY: '1' } }, 'AZURE_CLIENT_SECRET', 'GOOGLE_CLOUD_PROJECT'],
  ['claude', {}, 'AWS_PROFILE', 'AZURE_CLIENT_SECRET'],
  ['opencode', { model: 'togetherai/a' }, 'TOGETHER_API_KEY', 'FIREWORKS_API_KEY'],
  ['opencode', { model: 'fireworks-ai/a' }, 'FIREWORKS_API_KEY', 'TOGETHER_API_KEY'],
])('%s with %j gets %s, and not %s', async (provider, keys, needed, other) => {
  const bench = fake(provider, `env > "$HOME/seen"\n${print(INIT, SAYS, RESULT)}`, keys);
  bench.write({ '../home/.claude/settings.json': { env: { CLAUDE_CODE_USE_BEDROCK: '1' } } });

  await bench.work({ env: { ...bench.env, [needed]: 'a', [other]: 'b' } }).catch(() => {});

  expect(bench.read('../home/seen').match(new RegExp(`^(${needed}|${other})(?==)`, 'gm'))).toEqual([needed]);
});
