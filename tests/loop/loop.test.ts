import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { EventLog } from '../../harness/store/event-log.js';
import { nextStep } from '../../harness/loop/next-step.js';
import { stateOf } from '../../harness/store/reduce.js';
import { commands, isAlive, Project, shellAgent, spec } from '../support/project.js';

const requiredFiles = ['a.txt', 'b.txt'];

test('failures go back to the agent until all pass, and the run is on record', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles, validators: { commands: 'c.json' } }),
    'c.json': commands({ build: 'cat b.txt' }),
    'turns/1/files/a.txt': 'a',
    'turns/2/turn.yaml': { answers: ['required-file:b.txt', 'command:build'], delete: ['a.txt'] },
    'turns/2/files/b.txt': 'b',
    'turns/3/turn.yaml': { answers: ['required-file:a.txt'] },
    'turns/3/files/a.txt': 'a',
  });

  const { code, stdout, stderr } = await project.run();

  expect(code).toBe(0);
  expect(stdout).toContain('PASSED x: 6 passed, 0 failed, attempt 3 of 3');
  expect(stderr).toMatch(/^\[x \d+:\d\d\] attempt 2 of 3: repairing$/m);
  expect(await project.git(`${project.runDirectory}/workspace`, 'log', '--format=%s')).toBe(
    'Attempt 3\nAttempt 2\nAttempt 1\nSeed',
  );

  expect(project.artifact('prompts/generator-attempt-1.txt')).toMatch(/Build a greeter\.[^]*- a\.txt exists\./);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/Scope: runtime[^]*cat: b\.txt: No such file/);
  expect(project.artifact('prompts/repair-attempt-3.txt')).toMatch(
    /Scope: static[^]*fixed: required-file:b\.txt, command:build\n.*broke: required-file:a\.txt\n/,
  );

  expect(project.report).toMatchObject({
    formatVersion: 1,
    specName: 'x',
    specPath: project.path('specs/x.yaml'),
    workspacePath: `${project.runDirectory}/workspace`,
    attempts: 3,
    maxAttempts: 3,
    cycle: 1,
    attemptsThisCycle: 3,
    passed: true,
    validation: { passed: true, findings: [] },
  });
  expect(JSON.parse(project.artifact('reports/cycle-1.json'))).toEqual(project.report);
  expect(JSON.parse(project.artifact('status.json'))).toMatchObject({ phase: 'finished', passed: true, attempt: 3 });
  expect(JSON.parse(project.read('runs/harness.log.jsonl').trim().split('\n').at(-1)!)).toMatchObject({
    type: 'run_finished',
    passed: true,
    attempts: 3,
  });
  expect(project.read('runs/harness-notes.md')).toContain('x: passed\n\n- Attempts: 3 of 3');
  expect(fs.readdirSync(project.env.TMPDIR!)).toEqual([]);

  // Cut anywhere, even in mid-line, the log still says what comes next.
  const lines = project.artifact('events.jsonl').trim().split('\n');
  const steps = lines.slice(0, -1).map((_, index) => {
    project.write({ 'cut/events.jsonl': `${lines.slice(0, index + 1).join('\n')}\n{"half` });
    const step = nextStep(stateOf(new EventLog(project.path('cut')).events));
    return 'attempt' in step ? `${step.kind} ${step.attempt}` : step.kind;
  });
  expect([...new Set(steps)]).toEqual([
    'seed',
    'open',
    'generate 1',
    'commit 1',
    'check 1',
    'repair 2',
    'commit 2',
    'check 2',
    'repair 3',
    'commit 3',
    'check 3',
    'accept',
    'deliver',
    'finish',
  ]);
});

test('a run that uses up its budget fails with its evidence, and no stack of ours', async () => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles, generator: shellAgent('touch a.txt') }) });

  const { code, stdout, output } = await project.harness(['run', 'specs/x.yaml', '--max-attempts', '2']);

  expect(code).toBe(1);
  expect(stdout).toContain('FAIL required-file:b.txt\n    b.txt does not exist.');
  expect(output).not.toMatch(/\bat .*\.js/);
  expect(project.report).toMatchObject({
    attempts: 2,
    passed: false,
    validation: { findings: [{ id: 'required-file:b.txt', category: 'files' }] },
  });
});

test('a recorded turn refuses a prompt that lacks the failures that it answers', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a.txt.bak'] }),
    'turns/1/files/other': '',
    'turns/2/turn.yaml': { answers: ['required-file:a.txt'] },
    'turns/2/files/a.txt.bak': '',
  });

  const { code, stdout } = await project.run();

  expect(code).toBe(3);
  expect(stdout).toContain('does not report these as failing: required-file:a.txt.');
  expect(project.exists(project.runDirectory, 'workspace/a.txt.bak')).toBe(false);
});

test('an agent that says why it is blocked ends the run with exit 4', async () => {
  const agent = shellAgent(
    'if [ -e tried ]; then echo "The brief contradicts itself." > HARNESS_BLOCKED.md; else touch tried HARNESS_BLOCKED.md; fi',
  );
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles, generator: agent }) });

  const { code, stdout } = await project.run();

  expect(code).toBe(4);
  expect(stdout).toContain('The brief contradicts itself.');
  expect(project.report).toMatchObject({ attempts: 2, passed: false });
});

test.each([
  ['does not exist', { provider: 'command', command: '/no/such/agent' }, 'cannot be started'],
  ['is not executable', { provider: 'command', command: 'specs/x.yaml' }, 'chmod +x'],
  ['fails without working', shellAgent('echo "Please log in" >&2; exit 1'), 'Please log in'],
])('an agent that %s aborts with no attempt spent', async (_, generator, cause) => {
  const project = new Project({ 'specs/x.yaml': spec({ requiredFiles, generator }) });

  const { code, stdout } = await project.run();

  expect({ code, attempts: project.report.attempts }).toEqual({ code: 3, attempts: 0 });
  expect(stdout).toContain(cause);
});

test(
  'an agent that reads its input to the end, idles, overruns or never exits still reaches the checks',
  { tags: 'slow' },
  async () => {
    const agent = `cat; echo x >> ../turns; case $(wc -l < ../turns | tr -d ' ') in
    1) sleep 300;;
    2) while true; do echo working; sleep 0.2; done;;
    3) touch a.txt b.txt; echo '{"type":"result","subtype":"success","is_error":false,"result":"done"}'; sleep 300;; esac`;
    const project = new Project({
      'specs/x.yaml': spec({ requiredFiles, generator: shellAgent(agent, { timeoutMs: 3000 }) }),
    });

    expect((await project.run({ HARNESS_AGENT_IDLE_TIMEOUT_MS: '1500' })).code).toBe(0);

    expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('was stopped after printing nothing');
    expect(project.artifact('prompts/repair-attempt-3.txt')).toContain('was stopped at its time limit');
    expect(project.artifact('logs/repair-attempt-2.log')).toContain('working\nworking');
  },
);

test('the clean room catches an ignored source file and an undeclared package, and each is repaired', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': commands({ start: 'node main.cjs' }),
    'node_modules/borrowed/index.js': '',
    'turns/1/files/main.cjs': "require('./lib/util.cjs'); require('borrowed');",
    'turns/1/files/lib/util.cjs': '',
    'turns/1/files/.gitignore': 'lib',
    'turns/2/turn.yaml': { answers: ['harness:clean-room'], delete: ['.gitignore'] },
    'turns/3/turn.yaml': { answers: ['harness:clean-room'] },
    'turns/3/files/main.cjs': "require('./lib/util.cjs');",
  });

  expect((await project.run()).code).toBe(0);

  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /not in the commit:\n +lib\n[^]*Cannot find module '\.\/lib\/util\.cjs'/,
  );
  expect(project.artifact('prompts/repair-attempt-3.txt')).toContain("Cannot find module 'borrowed'");
});

test("the clean room lends the app none of the project's programs or packages", async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' }, tests: { vitest: ['a.test.js'] } }),
    'c.json': commands({ build: 'sh build.sh' }),
    'a.test.js': "import { value } from '@workspace/main.js';\ntest('value', () => expect(value).toBe(1));",
    'node_modules/.bin/borrowed': '#!/bin/sh',
    'node_modules/borrowed/index.js': 'exports.value = 1;',
    'app/build.sh': 'if command -v borrowed; then exit 1; fi',
    'app/main.js': "export { value } from 'borrowed';",
  });

  const PATH = `${project.path('node_modules/.bin')}:${project.env.PATH}`;
  await project.harness(['validate', 'specs/x.yaml', '--workspace', 'app', '--clean-room'], { PATH });

  expect(project.failing).toEqual(['harness:clean-room']);
  expect(project.evidence('harness:clean-room')).toMatch(/test:a\.test\.js:value[^]*borrowed/);
});

test('a key that an attempt wrote is in no commit, prompt, log or report', async () => {
  const [key, token] = ['0123456789abcdef'.repeat(3), 'a-token-from-the-env-file'];
  const project = new Project({
    'specs/x.yaml': spec({
      validators: { commands: 'c.json' },
      secretScan: { failOnFiles: ['.env'], patterns: [{ name: 'key', pattern: 'PRIVATE_KEY=[0-9a-f]{32,}' }] },
    }),
    'c.json': commands({ build: '! cat config.sh .env | cut -d= -f2 | grep .' }),
    'turns/1/files/config.sh': `PRIVATE_KEY=${key}\n`,
    'turns/1/files/.env': `API_TOKEN=${token}\n`,
    'turns/1/files/app.txt': '',
    'turns/2/turn.yaml': { answers: ['secret-file:.env', 'secret-pattern:key'], delete: ['.env', 'config.sh'] },
  });

  const { code, output } = await project.run();

  expect(code).toBe(0);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/config\.sh:1[^]*\[redacted\]\n +\[redacted\]/);
  const files = fs
    .readdirSync(project.path('runs'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  const objects = await project.git(
    `${project.runDirectory}/history.git`,
    'cat-file',
    '--batch-all-objects',
    '--batch',
  );
  const everything = [output, objects, ...files.map((file) => project.read(file.parentPath, file.name))].join('\n');
  expect(everything).not.toMatch(new RegExp(`${key}|${token}`));
});

test.each([
  ['Ctrl-C', 'harness', 'SIGINT'],
  ['a kill of the command line', 'harness', 'SIGKILL'],
  ['Ctrl-C under Vitest', 'vitest', 'SIGINT'],
] as const)('%s ends the agent and all that it started', async (_, front, signal) => {
  const project = new Project({
    'specs/x.yaml': spec({
      requiredFiles,
      generator: shellAgent('echo thinking hard; sleep 300 & echo $$ $! > ../pids; wait'),
    }),
  });
  const { child, done } =
    front === 'harness' ? project.startHarness(['run', 'specs/x.yaml']) : project.startVitest(['run', 'specs/x']);
  const status = () => JSON.parse(project.artifact('status.json'));
  await vi.waitFor(
    () => expect(status()).toMatchObject({ phase: 'generating', activity: 'agent: thinking hard' }),
    60_000,
  );

  child.kill(signal);

  expect((await done).code).toBe(signal === 'SIGINT' ? 130 : null);
  await vi.waitFor(() => expect(isAlive(status().pid)).toBe(false), 30_000);
  expect(project.artifact('pids').split(' ').filter(isAlive)).toEqual([]);
  expect(project.report).toMatchObject({ passed: false, ending: { kind: 'cancelled' } });
});

test("if the loop's own process is killed, the run aborts and its children end", async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      requiredFiles,
      generator: shellAgent(
        'echo $$ > ../pid; kill -9 $(sed -n "s/.*pid.: \\(.*\\),/\\1/p" ../status.json); sleep 300',
      ),
    }),
  });

  const { code, output } = await project.run();

  expect(code).toBe(3);
  expect(output).toContain("The run's process died (SIGKILL)");
  expect(isAlive(project.artifact('pid'))).toBe(false);
});

test('a run whose directory vanishes aborts, and does not hang', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles, generator: shellAgent('rm -rf "$(dirname "$PWD")"') }),
  });
  expect(await project.run()).toMatchObject({ code: 3, stderr: expect.stringContaining('could not be written') });
});
