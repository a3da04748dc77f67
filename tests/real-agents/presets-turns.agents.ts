import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { AgentBench } from '../support/agent-turn.js';
import { inOrder, startModelServer, TOKENS, type Script } from '../support/model-server/index.js';
import { startMcpServer } from '../support/model-server/mcp-server.js';
import { REPO } from '../support/project.js';
import { DUMMY_KEY, REAL_AGENTS, realAgent } from '../support/real-agents.js';

const UNKNOWN_SESSION = { opencode: 'ses_000000000000000000000000', other: '01a2ad3f-321f-7ff2-bffe-000000000000' };

function tokens(calls: number) {
  return {
    inputTokens: calls * TOKENS.input,
    cachedTokens: calls * TOKENS.cached,
    outputTokens: calls * TOKENS.output,
  };
}

describe.each(REAL_AGENTS)('%s', (name) => {
  async function setUp(script: Script, change = (generator: ReturnType<typeof realAgent>): object => generator) {
    const { url, requests } = await startModelServer(script);
    const generator = realAgent(name, url);
    const bench = new AgentBench(change(generator));
    bench.redactor.add([DUMMY_KEY]);
    return { bench, requests, generator };
  }

  /** With CAPTURE_STREAMS=1, keeps the latest turn's stream for the parsers' tests. */
  function capture(bench: AgentBench, scenario: string) {
    if (!process.env.CAPTURE_STREAMS) return;
    const lines = fs.readFileSync(bench.log, 'utf8').split('\n');
    const stream = `${lines.filter((line) => line.startsWith('{"')).join('\n')}\n`
      .replaceAll(bench.scratch.slice(1), 'scratch')
      .replaceAll(path.basename(bench.scratch), 'scratch')
      .replaceAll(`"${tmpdir()}/`, '"/scratch/')
      .replace(/127\.0\.0\.1:\d+/g, '127.0.0.1');
    fs.writeFileSync(path.join(REPO, 'tests/streams', `${name}-${scenario}.jsonl`), stream);
  }

  test('works, then resumes twice, and each turn counts only its own tokens', async () => {
    const { bench, requests } = await setUp((talk) =>
      talk.earlierTurns === 0
        ? inOrder(talk, { write: 'greeting.txt', content: 'hello' }, { shell: `cat "greeting.txt" | tr -d '$'` })
        : inOrder(talk, { shell: 'echo again >> greeting.txt' }),
    );
    const first = await bench.work();
    capture(bench, 'first');
    expect(first).toMatchObject({ ending: 'finished', exitCode: 0 });
    expect(bench.usage).toMatchObject(tokens(3));
    expect(bench.eventsOf('tool-call').at(-1)!.command).toBe(`cat "greeting.txt" | tr -d '$'`);

    const second = await bench.work({ prompt: 'Say it again.', resume: first.session });
    capture(bench, 'resumed');
    const secondUsage = bench.usage;
    expect(secondUsage).toMatchObject(tokens(2));

    await bench.work({ prompt: 'And again.', resume: second.session });
    expect(bench.usage).toEqual({
      ...secondUsage,
      costUsd: secondUsage!.costUsd && expect.closeTo(secondUsage!.costUsd, 8),
    });
    expect(requests.map(({ earlierTurns }) => earlierTurns)).toEqual([0, 0, 0, 1, 1, 2, 2]);
    expect(bench.read('seed/greeting.txt')).toBe('helloagain\nagain\n');
    expect(fs.readdirSync(bench.path('seed'))).toEqual(['greeting.txt', 'seed.txt']);
  });

  // OpenCode 2 starts a conversation of that id instead.
  test.skipIf(name === 'opencode2')('starts afresh when its conversation is gone', async () => {
    const { bench } = await setUp(inOrder);
    const id = UNKNOWN_SESSION[name.replace('2', '')] ?? UNKNOWN_SESSION.other;
    const result = await bench.work({ resume: { id, totals: { ...tokens(0.5), steps: 1, costUsd: 0.001 } } });
    expect(result.ending).toBe('finished');
    expect(result.session!.id).not.toBe(id);
    expect(bench.warnings).toContainEqual(expect.stringContaining('could not resume'));
    expect(bench.usage).toMatchObject(tokens(1));
  });

  test('gets a prompt of 500 KB whole', async () => {
    const { bench, requests } = await setUp(inOrder);
    const lines = Array.from(
      { length: 9500 },
      (_, index) => `- Rule ${index}: "quote" $HOME \`é\` and so on, to its end.`,
    );
    const prompt = ['# Brief', 'Use @hashgraph/sdk, and mail a@example.com.', ...lines].join('\n');
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(500_000);
    expect((await bench.work({ prompt })).ending).toBe('finished');
    expect(requests[0].prompt.slice(0, 20_000)).toContain(prompt.slice(0, 200));
    expect(requests[0].prompt.includes(prompt)).toBe(true);
  });

  test('is refused with a 401', async () => {
    const { bench } = await setUp(() => ({ status: 401 }));
    await expect(bench.work()).rejects.toThrow('is not logged in');
    capture(bench, '401');
  });

  // OpenCode needs no key for a provider of one's own.
  test.skipIf(name.startsWith('opencode'))('is refused with no key', async () => {
    const { bench, requests } = await setUp(inOrder, (generator) => ({
      ...generator,
      env: Object.fromEntries(Object.entries(generator.env).filter(([, value]) => value !== DUMMY_KEY)),
    }));
    await expect(bench.work()).rejects.toThrow('is not logged in');
    expect(requests).toEqual([]);
  });

  test.runIf(name === 'claude')("counts its subagents' tokens", async () => {
    const input = { description: 'Look', prompt: 'Only look around.', run_in_background: false };
    const { bench, requests } = await setUp((talk) =>
      talk.prompt.includes(input.prompt) ? { text: 'Seen.' } : inOrder(talk, { tool: 'Agent', input }),
    );
    await bench.work();
    expect(requests.some(({ prompt }) => prompt.includes(input.prompt))).toBe(true);
    expect(bench.usage).toMatchObject(tokens(requests.length));
  });

  test.runIf(name === 'gemini')('can read a file that git ignores', async () => {
    const read = { tool: 'read_file', input: { file_path: '.harness-context/prd.md' } };
    const { bench, requests } = await setUp((talk) => inOrder(talk, read));
    await bench.git('seed', 'init');
    bench.write({ 'seed/.git/info/exclude': '/.harness-context\n', 'seed/.harness-context/prd.md': 'The brief.' });
    await bench.work();
    expect(requests[1].toolResults[0]).toContain('The brief.');
  });

  test.runIf(name === 'gemini')('will not edit a build file, and a warning says so', async () => {
    const { bench } = await setUp((talk) => inOrder(talk, { write: 'package.json', content: '{}' }));
    await bench.work();
    expect(bench.exists('seed/package.json')).toBe(false);
    expect(bench.warnings).toEqual(["Gemini CLI's own policy denied: write_file package.json"]);
  });

  test('crashes on a 400, and keeps the count of what came before', async () => {
    const { bench } = await setUp((talk) => inOrder(talk, { shell: 'echo status 401' }, { status: 400 }));
    const result = await bench.work();
    capture(bench, '400');
    expect(result).toMatchObject({ ending: 'crashed', summary: expect.stringContaining('Bad request') });
    // Codex prints no count for a turn that fails.
    expect(bench.usage).toEqual(name === 'codex' ? undefined : expect.objectContaining(tokens(1)));
  });

  // OpenCode 2 says nothing while it tries again.
  test.skipIf(name === 'opencode2')('is rate-limited when its calls keep getting a 429', async () => {
    const { bench } = await setUp(
      // Gemini is stopped within its retries here, and then only a turn with no answer at all is put down to them.
      (talk) => (name === 'gemini' ? { status: 429 } : inOrder(talk, { shell: 'true' }, { status: 429 })),
      (generator) => ({ ...generator, timeoutMs: 25_000, env: { ...generator.env, CLAUDE_CODE_MAX_RETRIES: '1' } }),
    );
    await expect(bench.work()).rejects.toThrow('is being rate-limited');
  });

  test('as a judge, calls the MCP server and has no tool for files or a shell', async () => {
    const mcp = await startMcpServer();
    const { bench, requests } = await setUp((talk) =>
      // OpenCode 2 may call the model before it has connected to the server.
      talk.tools.join() === 'skill'
        ? { tool: 'skill', input: { name: 'none' } }
        : mcp.verdicts.length > 0
          ? { text: 'Done.' }
          : { mcp: 'record_verdict', input: { verdict: 'pass' } },
    );
    const result = await bench.work({ mcp });
    capture(bench, 'judge');
    expect(result.ending).toBe('finished');
    expect(mcp.verdicts).toEqual(['pass']);
    expect(requests.at(-1)!.toolResults.at(-1)).toContain('The verdict is recorded.');
    expect(
      requests[0].tools.filter((tool) => !/record_verdict|mcp_resource|request_user_input|^skill$/.test(tool)),
    ).toEqual([]);
  });

  test("gets neither the user's other variables nor the project's .env", async () => {
    const { bench } = await setUp((talk) => inOrder(talk, { shell: 'echo "[$FROM_SHELL$FROM_FILE]" > seen.txt' }));
    bench.write({ '.env': 'FROM_FILE=file' });
    await bench.work({ env: { ...bench.env, FROM_SHELL: 'shell' } });
    expect(bench.read('seed/seen.txt')).toBe('[]\n');
  });

  test.skipIf(!which.sync('bwrap', { nothrow: true }))('works and resumes in the sandbox', async () => {
    const shell = 'cat ../validators/answer.txt >> seen.txt; echo out > ../outside.txt; echo turn >> seen.txt';
    const { bench, generator, requests } = await setUp((talk) =>
      inOrder(talk, { shell: talk.earlierTurns === 0 ? shell : 'echo turn >> seen.txt' }),
    );
    bench.write({ 'validators/answer.txt': '42' });
    const home = generator.env['GEMINI_CLI_HOME'] ?? path.join(bench.scratch, 'own-home');
    const contained = { home, sandbox: { hidden: [bench.path('validators')], visible: [] } };
    const { session } = await bench.work(contained);
    const result = await bench.work({ ...contained, resume: session });
    expect(result.ending).toBe('finished');
    expect(requests.at(-1)!.earlierTurns).toBe(1);
    expect(bench.read('seed/seen.txt')).toBe('turn\nturn\n');
    expect(bench.exists('outside.txt')).toBe(false);
    expect(fs.readdirSync(bench.env.HOME!)).toEqual([]);
  });
});

test("Claude Code reads the workspace's and the user's own instructions, and none of the project around it", async () => {
  const { url, requests } = await startModelServer(() => ({ text: 'Done.' }));
  const project = '../home/my (app) [1]';
  const workspace = `${project}/runs/x/workspace`;
  const outer = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', '.claude/CLAUDE.md', '.claude/rules/style.md'];
  const bench = new AgentBench(realAgent('claude', url), {
    ...Object.fromEntries(outer.map((file) => [`${project}/${file}`, `MARK-${file}`])),
    [`${workspace}/CLAUDE.md`]: 'MARK-workspace',
    '../home/.claude/CLAUDE.md': 'MARK-user',
  });

  await bench.work({ workspace: bench.path(workspace) });

  const marks = requests.flatMap(({ prompts }) => prompts.join('\n').match(/MARK-\S+/g) ?? []);
  expect(new Set(marks)).toEqual(new Set(['MARK-user', 'MARK-workspace']));
});
