/** @module-tag slow */
import { expect, test } from 'vitest';
import { run } from 'vitest-harness';
import { Project, shellAgent, spec } from '../support/project.js';

/** Speaks Claude Code's stream. Turn N runs the Nth script, and notes its arguments. */
function scriptedClaude(scripts: string[]) {
  return `#!${process.execPath}
    const fs = process.getBuiltinModule('fs'), { execSync } = process.getBuiltinModule('child_process');
    fs.appendFileSync('../calls', process.argv.slice(2).join(' ') + '\\n');
    const turn = fs.readFileSync('../calls', 'utf8').split('\\n').length - 1;
    const command = ${JSON.stringify(scripts)}[turn - 1];
    const print = (event) => console.log(JSON.stringify({ session_id: 'talk', ...event }));
    print({ type: 'system', subtype: 'init' });
    print({ type: 'assistant', message: { id: 'm', content: [{ type: 'tool_use', id: 't', name: 'Bash', input: { command } }, { type: 'text', text: 'Did turn ' + turn }] } });
    execSync(command);
    const usage = { input_tokens: 70, cache_read_input_tokens: 30, cache_creation_input_tokens: 0, output_tokens: 10 };
    print({ type: 'result', subtype: 'success', is_error: false, result: '', num_turns: 1, total_cost_usd: turn * 0.25, usage });`;
}

function claudeProject(scripts: string[], keys: object = {}, generator: object = {}) {
  const project = new Project({ 'claude.cjs': scriptedClaude(scripts) });
  project.write({
    'specs/x.yaml': spec({
      requiredFiles: ['a', 'b'],
      generator: { provider: 'claude', command: project.path('claude.cjs'), ...generator },
      ...keys,
    }),
  });
  return project;
}

test('each attempt is accounted for and audited; repairs resume, on the cheaper model until one fixes nothing', async () => {
  const project = claudeProject(
    ['cat ../../../prd.md', 'touch a', 'true', 'touch b'],
    { maxAttempts: 4 },
    { model: 'big', repairModel: 'small' },
  );
  const types = new Set<string>();

  const result = await run({
    spec: project.path('specs/x.yaml'),
    env: project.env,
    onEvent(event) {
      types.add(event.type);
      if (event.type === 'seeded') throw new Error('my listener broke');
    },
  });

  expect(result).toMatchObject({
    tag: 'Ok',
    ok: true,
    report: { usage: { inputTokens: 400, cachedTokens: 120, outputTokens: 40, costUsd: 1 } },
  });
  expect(result.report.history.map(({ model, usage }) => [model, usage.inputTokens, usage.costUsd])).toEqual([
    ['big', 100, 0.25],
    ['small', 100, 0.25],
    ['small', 100, 0.25],
    ['big', 100, 0.25],
  ]);
  expect(
    project
      .artifact('calls')
      .trim()
      .split('\n')
      .map((call) => call.includes('--resume talk')),
  ).toEqual([false, true, true, true]);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('Did turn 1');
  expect(result.report.blindIntegrity).toMatchObject({ passed: false, findings: [{ path: project.path('prd.md') }] });
  expect(project.report.warnings).toContain('The onEvent listener threw: my listener broke');
  expect([...types]).toEqual(expect.arrayContaining(['progress', 'agent', 'checked', 'run-finished']));
});

test.each([
  [{ tokens: 200 }, 'the budget of 200 tokens'],
  [{ costUsd: 0.5 }, 'the budget of $0.5'],
])('a cap of %j ends the repairs, and the failure has the report', async (budget, cap) => {
  const project = claudeProject(['true', 'touch a', 'touch b'], { budget });

  const result = await run({ spec: project.path('specs/x.yaml'), env: project.env });

  expect(result).toMatchObject({
    tag: 'Err',
    error: { kind: 'failed', message: `The run has reached ${cap}.` },
    report: { attempts: 2, usage: { inputTokens: 200 }, validation: { findings: [{ id: 'required-file:b' }] } },
  });
});

test('a cap on wall time stops the agent in mid-turn, and its work is still checked', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      requiredFiles: ['a', 'b'],
      budget: { wallTimeMs: 8000 },
      generator: shellAgent('touch a; sleep 300'),
    }),
  });

  const { code, stdout } = await project.run();

  expect({ code, failing: project.failing }).toEqual({ code: 1, failing: ['required-file:b'] });
  expect(stdout).toContain('The run has reached the budget of 8 s.');
});

test('unknown usage is not shown as 0, and a cap on it allows no further turn', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a'], budget: { tokens: 1e6 }, generator: shellAgent('true') }),
  });

  const { stdout } = await project.run();

  expect(stdout).toMatch(/did not report what "budget\.tokens" caps[^]*input unknown .* cost unknown/);
  expect(project.report).toMatchObject({
    attempts: 1,
    usage: { inputTokens: null, costUsd: null },
    blindIntegrity: { passed: null },
  });
});

test('run() answers a bad spec with an Err that has a report', async () => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles: ['a'], budget: { costUsd: 1 } }) });

  expect(await run({ spec: project.path('specs/x.yaml'), env: project.env, agent: 'codex' })).toMatchObject({
    ok: false,
    error: { kind: 'bad-spec', message: expect.stringContaining('codex reports no cost') },
    report: { passed: false, exitCode: 2, attempts: 0, validation: { passed: false } },
  });
});

test('`harness agent` validates, prepares and runs a configuration', async () => {
  const project = new Project({
    'claude.cjs': scriptedClaude(['touch made']),
    'app/a': '',
    'bad.yaml': 'provider: claude\nmodle: x',
  });
  project.write({
    'agent.yaml': {
      provider: 'claude',
      command: project.path('claude.cjs'),
      args: ['--key', 'sk-0123456789'],
      env: { X_API_KEY: 'sk-0123456789' },
      passEnv: ['WANTED', 'HEDERA_OPERATOR_KEY'],
    },
  });

  const [bad, good, prepared] = await Promise.all([
    project.harness(['agent', 'validate', 'bad.yaml']),
    project.harness(['agent', 'validate', 'agent.yaml']),
    project.harness(['agent', 'prepare', 'agent.yaml', '--json'], {
      HARNESS_MODEL: 'big',
      UNRELATED: '1',
      WANTED: '1',
      HEDERA_OPERATOR_KEY: '1',
    }),
  ]);
  expect([bad.code, good.code, project.exists('calls')]).toEqual([2, 0, false]);
  expect(bad.stderr).toContain('bad.yaml:2: Unknown key "modle"');
  const { argv, variables } = JSON.parse(prepared.stdout);
  expect(argv.join(' ')).toMatch(/--model big.*--key \[redacted\]|--key \[redacted\].*--model big/);
  expect(
    ['X_API_KEY', 'WANTED', 'UNRELATED', 'HEDERA_OPERATOR_KEY'].filter((name) => variables.includes(name)),
  ).toEqual(['X_API_KEY', 'WANTED']);

  const ran = await project.harness(['agent', 'run', 'agent.yaml', '--prompt', 'Make it.', '--workspace', 'app']);
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringMatching(/Did turn 1\nUsage: input 100 \(cached 30\)/) });
  expect(project.exists('app/made')).toBe(true);
});
