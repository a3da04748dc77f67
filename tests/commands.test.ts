import { expect, test } from 'vitest';
import { commands, Project, shellAgent, spec } from './support/project.js';

const validators = { commands: 'c.json' };

test('commands run in order, whatever failed before, and each failure has its evidence', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators, requiredFiles: ['gone'] }),
    'c.json': {
      requiresNoSecrets: true,
      commands: [
        { name: 'lint', command: 'echo lint >> order; echo "a.ts:1:1: error: bad" >&2; exit 2' },
        { name: 'slow', command: 'echo slow >> order; sleep 300', timeoutMs: 500 },
        { name: 'build', command: 'WORD="build" sh -c \'echo $WORD$MY_API_KEY\' >> order' },
      ],
    },
    'app/a': '',
  });

  const { code, stdout } = await project.validate({ MY_API_KEY: 'should-be-withheld' });

  expect(code).toBe(1);
  expect(project.read('app/order')).toBe('lint\nslow\nbuild\n');
  expect(project.failing).toEqual(['required-file:gone', 'command:lint', 'command:slow']);
  expect(stdout).toMatch(/FAIL command:lint\n.*exited with code 2\.\n {4}a\.ts:1:1: error: bad\n/);
  expect(project.evidence('command:slow')).toContain('was stopped at its time limit of 500 ms');
  expect(project.report.validation.commandResults).toMatchObject([
    { exitCode: 2 },
    { timedOut: true },
    { exitCode: 0 },
  ]);
});

test('a failed install holds the later commands back', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators }),
    'c.json': commands({ install: 'false', build: 'true' }),
    'app/a': '',
  });
  expect((await project.validate()).code).toBe(1);
  expect(project.statuses).toEqual({ 'command:install': 'fail', 'command:build': 'not-run' });
});

test('install is skipped only while manifests, lockfiles and packages are unchanged', async () => {
  const agent = `echo x >> ../turns; case $(wc -l < ../turns | tr -d ' ') in
    2) echo a > source.js;; 3) mkdir -p p/web; echo {} > p/web/package.json;; 4) git clean -fdxq;; 5) echo b > source.js;; esac`;
  const project = new Project({
    'specs/x.yaml': spec({ validators, generator: shellAgent(agent), maxAttempts: 5 }),
    'c.json': commands({ install: 'mkdir -p node_modules/dep; date > yarn.lock', build: 'false' }),
    'seed/package.json': {},
  });

  await project.run();

  const events = project
    .artifact('events.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const skipped = events
    .filter(({ type }) => type === 'checked')
    .map(({ validation }) => validation.commandResults[0].skipped);
  expect(skipped).toEqual([false, true, false, false, true]);
});

test('a program that the machine lacks aborts before the agent starts', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators, generator: shellAgent('touch ../started') }),
    'c.json': commands({ install: 'no-such-manager install' }),
  });

  const { code, stdout } = await project.run();

  expect(code).toBe(3);
  expect(stdout).toContain('"no-such-manager" is not on PATH');
  expect(project.exists(project.runDirectory, 'started')).toBe(false);
});

test("the user's Vitest files run against the workspace, with the harness's own runner", async () => {
  const project = new Project({
    'specs/x.yaml': spec({ tests: { vitest: ['checks/sum.test.ts', 'checks/gone.test.ts', 'checks/late.test.ts'] } }),
    'checks/sum.test.ts': `
      import { describe, expect, test } from 'vitest';
      import { makeAdder } from '@workspace/sum.js';
      describe('sum', () => {
        const add = makeAdder();
        test.each([[0, 0], [1, 2]])('of %i twice is %i', (n, sum) => expect(add(n, n)).toBe(sum));
        test('skips itself', ({ skip }) => skip());
        test.skip('is switched off', () => {});
      });`,
    'checks/gone.test.ts': "import { x } from '@workspace/gone.js';\ntest('loads', () => expect(x).toBe(1));",
    'checks/late.test.ts': "afterAll(() => { throw new Error('late'); });\ntest('ends well', () => expect(1).toBe(1));",
    'app/sum.js': 'export const makeAdder = () => (a, b) => a * b;',
    'app/package.json': { type: 'module' },
    'app/vitest.config.js': 'throw new Error("the app does not configure its own checks");',
  });

  expect((await project.validate()).code).toBe(1);

  expect(project.statuses).toEqual({
    'test:checks/sum.test.ts:sum > of 0 twice is 0': 'pass',
    'test:checks/sum.test.ts:sum > of 1 twice is 2': 'fail',
    'test:checks/sum.test.ts:sum > skips itself': 'not-run',
    'test:checks/gone.test.ts:loads': 'fail',
    'test:checks/late.test.ts:ends well': 'fail',
  });
  expect(project.evidence('test:checks/sum.test.ts:sum > of 1 twice is 2')).toMatch(
    /expected 1 to be 2[^]*sum\.test\.ts:6/,
  );
  expect(project.evidence('test:checks/gone.test.ts:loads')).toContain('gone.js');
});

test('a test file that cannot be listed, or hides tests, is a mistake in the spec', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ tests: { vitest: ['checks/a.test.ts'], playwright: ['checks/b.spec.ts'] } }),
    'checks/a.test.ts': "test.only('a', () => {});\ntest('b', () => {});",
    'checks/b.spec.ts': "import { test } from '@playwright/test';\ntest.skip('a', () => {});",
    'app/a': '',
  });

  const { code, stderr } = await project.validate();

  expect(code).toBe(2);
  expect(stderr).toMatch(/checks\/a\.test\.ts:1: .*\.only/);
  expect(stderr).toContain('checks/b.spec.ts:1: The file has no test to run.');
  expect(stderr).toContain('"tests.playwright" needs a server');
});
