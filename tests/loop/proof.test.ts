import fs from 'node:fs';
import { expect, test } from 'vitest';
import { COUNTER, judgedProject, scriptedJudge } from '../support/judged-app.js';
import { ADD, library, nodeTest } from '../support/library.js';
import { commands, Project, shellAgent, spec } from '../support/project.js';

const DOUBLE = { 'src/double.js': 'export const double = (a) => a * 2;\n' };
const DOUBLE_TEST = { 'test/double.test.js': nodeTest('double', 'double(2) === 4') };
const REFACTORING = { 'src/add.js': 'export const add = (a, b) => b + a;\n' };
const CRASH = 'echo "export function double(a) {" > src/double.js; echo "429 rate limit" >&2; exit 1';

test('a check that fails on the starting tree is proof, and every output names it', async () => {
  const project = await library({ 'src/add.js': ADD.broken });

  const { code, stdout } = await project.task([{ 'src/add.js': ADD.fixed }], ['--require-proof']);

  expect(code, stdout).toBe(0);
  expect(project.report.coverage.notRun).toEqual([]);
  expect(project.report.proof).toMatchObject({
    proven: true,
    checks: [{ id: 'command:verify', basis: 'fails-on-starting-tree' }],
  });
  for (const text of [stdout, project.artifact('report.html'), project.artifact('handoff.md')])
    expect(text).toMatch(/proof:? +`?command:verify \\?\(failed on the starting tree/i);
});

test('a turn that crashes on green tests is no pass, and the agent gets to finish', async () => {
  const cutShort = await library();
  expect((await cutShort.task([CRASH])).code).toBe(1);
  expect(cutShort.failing).toEqual(['harness:proof']);
  expect(await cutShort.branches()).toBe('');

  const finished = await library();
  expect((await finished.task([CRASH, { ...DOUBLE, ...DOUBLE_TEST }])).code).toBe(0);
  expect(finished.artifact('prompts/repair-attempt-2.txt')).toContain('The agent exited with code 1');
  expect(finished.report.proof.checks).toEqual([{ id: 'command:verify', basis: 'new-tests-fail-on-original-code' }]);
});

test('a new script that the starting tree only lacks is no proof for a crashed turn', async () => {
  const project = await library();
  const moveScript = `echo "node --test" > all.sh; npm pkg set scripts.test="sh all.sh"; ${CRASH}`;

  expect((await project.task([moveScript])).code).toBe(1);
  expect(project.failing).toEqual(['harness:proof']);
});

test('an idle turn, or a continued run, does not turn a crashed turn into a pass', async () => {
  const project = await library();

  expect((await project.task([CRASH, 'echo done'])).code).toBe(4);
  expect((await project.harness(['run', '--continue', 'latest'])).code).toBe(4);
  expect(await project.branches()).toBe('');
});

test('a turn that times out on passing checks is no pass', async () => {
  const generator = shellAgent('touch half; sleep 60', { timeoutMs: 1000 });
  const project = new Project({ 'specs/x.yaml': spec({ generator, maxAttempts: 1, requiredFiles: ['seed.txt'] }) });

  expect({ code: (await project.run()).code, failing: project.failing }).toEqual({
    code: 1,
    failing: ['harness:proof'],
  });
});

test.each(['true', 'echo looked > GENERATION_NOTES.md; npm test > out.log'])(
  'an agent that changes nothing ends the run with its message: %s',
  async (line) => {
    const project = await library();

    const { code, output } = await project.task([`${line}; echo "I could not find the file"`, DOUBLE]);

    expect({ code, attempts: project.report.attempts }).toEqual({ code: 4, attempts: 1 });
    expect(output).toMatch(/changed nothing[^]*I could not find the file/);
    expect(await project.branches()).toBe('');
  },
);

test('a finished change with no proof passes as unproven, unless proof is required', async () => {
  const lenient = await library();
  const { code, stdout } = await lenient.task([REFACTORING]);
  expect({ code, proven: lenient.report.proof.proven }).toEqual({ code: 0, proven: false });
  for (const text of [stdout, lenient.artifact('report.html'), lenient.artifact('handoff.md')])
    expect(text).toContain('unproven');

  const strict = await library();
  const passesAnyway = { 'test/more.test.js': nodeTest('add', 'add(2, 2) === 4') };
  expect((await strict.task([{ ...DOUBLE, ...passesAnyway }, DOUBLE_TEST], ['--require-proof'])).code).toBe(0);
  expect(strict.artifact('prompts/repair-attempt-2.txt')).toContain('Add a test that fails on the original code');
});

test('proof from a file check runs no command again', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requireProof: true, requiredFiles: ['work.txt'], validators: { commands: 'c.json' } }),
    'c.json': commands({ count: 'echo run >> ~/count' }),
  });

  expect((await project.run()).code).toBe(0);
  expect(project.report.proof.checks).toEqual([{ id: 'required-file:work.txt', basis: 'fails-on-starting-tree' }]);
  expect(project.read(project.env.HOME!, 'count')).toBe('run\nrun\n');
});

test('a command that needs what a later one writes is repaired, not called flaky', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': commands({ types: 'sh app.sh', build: 'echo x > generated.txt' }),
    'seed/.gitignore': 'generated.txt',
    'turns/1/files/app.sh': 'cat generated.txt',
    'turns/2/files/app.sh': 'true',
  });

  expect({ code: (await project.run()).code, attempts: project.report.attempts }).toEqual({ code: 0, attempts: 2 });
  expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('It passes only on a second try');
});

test('with its status file gone, a stored pass is checked again', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ maxAttempts: 1, generator: shellAgent('touch work'), validators: { commands: 'c.json' } }),
    'c.json': commands({ outside: 'test ! -e ~/broken' }),
  });
  expect((await project.run()).code).toBe(0);
  fs.rmSync(`${project.runDirectory}/status.json`);
  project.write({ '../home/broken': '' });

  expect((await project.resume()).code).toBe(1);
});

const SHOWS_HEADING = scriptedJudge(`async C1({ use }) {
  await use('browser_navigate', { url: '/' });
  await use('verify_text', { target: 'h1', equals: 'All assertions pass' });
}`);

test('the clean room replays recordings, and catches behaviour that needs an ignored file', async () => {
  const heading = `\${require('fs').existsSync('local.txt') ? 'All assertions pass' : 'Broken'}`;
  const project = judgedProject(['The heading shows.'], SHOWS_HEADING, {
    'turns/1/files/server.cjs': COUNTER.replace('All assertions pass', heading),
    'turns/1/files/.gitignore': 'local.txt',
    'turns/1/files/local.txt': '',
    'turns/2/files/server.cjs': COUNTER,
  });

  expect((await project.run()).code).toBe(0);
  expect(project.report.history[0].failing).toEqual(['harness:clean-room']);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /local\.txt[^]*semantic:C1|semantic:C1[^]*local\.txt/,
  );
});

test('an assertion is proof only if its recording fails on the starting tree', async () => {
  const seeded = (heading: string) =>
    judgedProject(['The heading shows.'], SHOWS_HEADING, {
      'seed/server.cjs': COUNTER.replace('All assertions pass', heading),
      'turns/1/files/server.cjs': COUNTER,
    });
  const [built, idle] = [seeded('Nothing is built yet'), seeded('All assertions pass')];

  expect([(await built.run()).code, (await idle.run()).code]).toEqual([0, 4]);
  expect(built.report.proof.checks).toEqual([{ id: 'semantic:C1', basis: 'fails-on-starting-tree' }]);
});

test('a judge that only prints a verdict cannot overrule a failed recording', async () => {
  const project = judgedProject(['The heading shows.'], SHOWS_HEADING);
  expect((await project.validateSemantic()).code).toBe(0);
  project.write({
    'app/server.cjs': COUNTER.replace('All assertions pass', 'Broken'),
    'judge.mjs': `console.log('{ "passed": true, "summary": "fine", "issues": [] }');`,
  });

  expect((await project.validateSemantic()).code).toBe(1);
  expect(project.evidence('semantic:C1')).toContain('cannot overrule a recording');
});
