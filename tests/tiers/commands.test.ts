import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';

const validators = { commands: 'c.json' };

test('commands run in order, whatever failed before, and each failure has its evidence', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators, requiredFiles: ['gone'] }),
    'c.json': {
      requiresNoSecrets: true,
      commands: [
        { name: 'lint', command: 'echo lint >> order; echo "a.ts:1:1: error: bad"; echo failed > /dev/stderr; exit 2' },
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

  const skipped = project.validations.map((validation) => validation.commandResults[0].skipped);
  expect(skipped).toEqual([false, true, false, false, true]);
});

test('a program that the machine lacks aborts before the agent starts', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators, generator: shellAgent('touch ../started') }),
    'c.json': commands({ lint: 'true', build: 'no-such-manager build' }),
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
      });`,
    'checks/gone.test.ts': "import { x } from '@workspace/gone.js';\ntest('loads', () => expect(x).toBe(1));",
    'checks/late.test.ts': "afterAll(() => { throw new Error('late'); });\ntest('ends well', () => expect(1).toBe(1));",
    'app/sum.js': "export { makeAdder } from '@/adder';",
    'app/lib/adder.ts': 'export const makeAdder = () => (a, b) => a * b;',
    'app/tsconfig.json': { compilerOptions: { allowJs: true, paths: { '@/*': ['./lib/*'] } } },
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
  expect(stderr).toContain('checks/b.spec.ts:2: The test "a" is skipped.');
  expect(stderr).toContain('"tests.playwright" needs a server');
});

test('an install that fails because the registry is down spends no attempt', async () => {
  const registry = http.createServer((_, response) => response.writeHead(503).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void registry.close());
  await once(registry, 'listening');
  const project = new Project({
    'specs/x.yaml': spec({ validators }),
    'c.json': commands({ install: 'npm install --fetch-retries=0 --no-audit' }),
    'seed/package.json': { dependencies: { anything: '1' } },
  });
  const npm_config_registry = `http://127.0.0.1:${(registry.address() as { port: number }).port}`;

  const { code, stdout } = await project.run({ npm_config_registry, npm_config_update_notifier: 'false' });

  expect({ code, attempts: project.report.attempts }).toEqual({ code: 3, attempts: 0 });
  expect(stdout).toContain('the package registry does not answer');
});

test('a link that loops, in place of a manifest, earns a repair and no crash', async () => {
  const generator = shellAgent('ln -s package.json package.json');
  const project = new Project({
    'specs/x.yaml': spec({ validators, generator, maxAttempts: 1, requiredFiles: ['package.json'] }),
    'c.json': commands({ install: 'true' }),
  });
  expect((await project.run()).code).toBe(1);
});

test('a long command shows its time, its last line, and why it was not skipped', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators }),
    'c.json': commands({ build: 'echo first; printf "old\\rlinking\\n\\n"; sleep 5' }),
    'app/a': '',
  });
  const { stderr, stdout } = await project.validate();
  expect(stderr).toMatch(/\] build \(it runs since it has no "inputs"\), \d+ s: linking\n/);
  expect(stdout).toMatch(/workspace +app\n +report +runs\//);
});
