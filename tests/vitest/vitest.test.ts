/** @module-tag slow */
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { commands, Project, shellAgent, spec } from '../support/project.js';

const config = (test: object, options: object = {}) =>
  `import { harness } from 'vitest-harness';\nexport default { plugins: [harness(${JSON.stringify(options)})], test: ${JSON.stringify(test)} };`;

const TWO_TURNS = {
  'specs/x.yaml': spec({ requiredFiles: ['a <&> "b"'], validators: { commands: 'c.json' } }),
  'c.json': commands({ slow: 'sleep 0.5' }),
  'turns/1/files/own.test.js': "throw new Error('the agent wrote this');",
  'turns/2/files/a <&> "b"': '',
};

test("JUnit has a case an assertion, with its real duration and the last attempt's verdict", async () => {
  const project = new Project(TWO_TURNS);

  const green = await project.junit(['specs/x']);
  const red = await project.junit(['specs/x'], { HARNESS_MAX_ATTEMPTS: '1' });

  expect(green.code).toBe(0);
  expect(Object.entries(green.cases).map(([id, { state }]) => `${state} ${id}`)).toEqual([
    'passed harness:spec',
    'passed harness:run',
    'passed required-file:a <&> "b"',
    'passed command:slow',
    'passed harness:clean-room',
    'passed harness:original-tests',
    'passed harness:proof',
  ]);
  expect(green.cases['command:slow'].seconds).toBeGreaterThanOrEqual(0.5);
  expect(green.stderr).toContain('attempt 2 of 3: repairing');

  expect(red.code).toBe(1);
  expect(red.cases).toMatchObject({
    'harness:run': { state: 'passed' },
    'required-file:a <&> "b"': { state: 'failed', failure: 'a <&> "b" does not exist.' },
    'harness:clean-room': { state: 'skipped' },
  });
  expect(red.stdout).not.toContain('suite.js');
});

test('list, and a -t that matches nothing, start nothing', async () => {
  const project = new Project(TWO_TURNS);

  const { stdout } = await project.vitest(['list', 'specs/x']);
  await project.vitest(['run', 'specs/x', '-t', 'no such test']);

  expect(stdout).toContain('specs/x.yaml > Tier 1: commands > command:slow\n');
  expect(project.exists('runs')).toBe(false);
});

test('-t narrows only what is shown, and a check that did not run is never a green result', async () => {
  const project = new Project(TWO_TURNS);

  const { code, cases } = await project.junit(['specs/x', '-t', 'slow|clean-room'], { HARNESS_MAX_ATTEMPTS: '1' });

  expect(code).toBe(1);
  expect(cases).toMatchObject({ 'command:slow': { state: 'passed' }, 'harness:clean-room': { state: 'failed' } });
  expect(project.failing).toEqual(['required-file:a <&> "b"']);
});

test('a bad spec and an abort are failing cases', async () => {
  const project = new Project({
    'specs/bad.yaml': 'prd: prd.md\nrequiredFile: [a]',
    'specs/browserless.yaml': spec({ validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': { server: { command: 'true' }, routes: [{ name: 'home', path: '/' }] },
    'turns/1/files/a': '',
  });

  const bad = await project.junit(['specs/bad']);
  const narrowed = await project.vitest(['run', 'specs/bad', '-t', 'no such test']);
  const aborted = await project.junit(['specs/browserless'], { HARNESS_CHROMIUM: '/no/chromium' });

  expect([bad.code, narrowed.code, aborted.code]).toEqual([1, 1, 1]);
  expect(bad.cases['harness:spec'].failure).toContain('specs/bad.yaml:2: Unknown key "requiredFile".');
  expect(aborted.cases['harness:run'].failure).toMatch(/No Chromium was found[^]*npx playwright install/);
  expect(aborted.cases['playwright:route:home:status'].state).toBe('skipped');
  expect(project.report).toMatchObject({ attempts: 0, exitCode: 3 });
});

test.each([
  ['a plain configuration', { setupFiles: ['setup.js'] }],
  ['test.projects', { projects: [{ test: { name: 'own', setupFiles: ['setup.js'] } }] }],
  [
    'test.projects that extend the root',
    { setupFiles: ['setup.js'], projects: [{ extends: true, test: { name: 'own' } }] },
  ],
])(
  "with %s, the user's tests run beside the specs, and no test of an agent or a spec is among them",
  async (_, settings) => {
    const project = new Project({
      'vitest.config.js': config(settings),
      'specs/x.yaml': spec({ requiredFiles: ['seed.txt'] }),
      'specs/paid.yaml': spec({ generator: shellAgent('true'), tests: { vitest: ['check.test.js'] }, prd: 'gone.md' }),
      'check.test.js': "throw new Error('needs a workspace');",
      'turns/1/files/a': '',
      'runs/old/workspace/own.test.js': "throw new Error('an agent wrote this');",
      'setup.js': "import fs from 'node:fs';\nfs.appendFileSync('setups', 'x');",
      'mine.test.js': "import { expect, test } from 'vitest';\ntest('mine', () => expect(1).toBe(1));",
    });

    const { code, cases } = await project.junit(['.test.js', 'x.yaml']);

    expect(Object.keys(cases).toSorted()).toEqual([
      'harness:clean-room',
      'harness:proof',
      'harness:run',
      'harness:spec',
      'mine',
      'required-file:seed.txt',
    ]);
    expect(code).toBe(0);
    expect(project.read('setups')).toBe('x');
  },
);

test("a paid agent starts only when it is asked for, and gets none of Vitest's variables", async () => {
  const project = new Project({
    'specs/x.yaml': spec({ generator: shellAgent('env > agent.env'), validators: { commands: 'c.json' } }),
    'c.json': commands({ build: 'env > command.env' }),
    '.env': 'VITE_PRIVATE=from-the-dotenv',
  });

  const bare = await project.vitest(['run']);
  const inCi = await project.junit([], { CI: 'true' });
  expect([bare.code, inCi.code, project.exists('runs')]).toEqual([0, 1, false]);
  expect(bare.output).toContain('runs only when named: `vitest run specs/x.yaml`');
  expect(inCi.cases['harness:run'].failure).toContain("harness({ paid: 'run' })");

  expect((await project.vitest(['run', 'specs'], { MINE: 'kept', HEDERA_OPERATOR_KEY: 'x'.repeat(64) })).code).toBe(0);
  for (const file of ['agent.env', 'command.env']) {
    expect(project.artifact(`workspace/${file}`)).toContain('MINE=kept');
    expect(project.artifact(`workspace/${file}`)).not.toMatch(
      /^(VITE\w*|NODE_ENV|TEST|BASE_URL|MODE|DEV|PROD|SSR|HEDERA_OPERATOR_KEY)=/m,
    );
  }
});

test('an assertion added between two runs is in the second, even with cached transforms', async () => {
  const project = new Project({
    'vitest.config.js': config({ experimental: { fsModuleCache: true } }),
    'specs/x.yaml': spec({ validators: { static: 's.json' } }),
    's.json': { fileAssertions: { required: ['seed.txt'] } },
  });
  const env = { HARNESS_WORKSPACE: 'seed' };

  const first = await project.junit(['specs/x'], env);
  project.write({ 's.json': { fileAssertions: { required: ['seed.txt', 'added'] } } });
  const second = await project.junit(['specs/x'], env);

  expect([first.code, second.code]).toEqual([0, 1]);
  expect(second.cases['required-file:added'].state).toBe('failed');
});

test.runIf(process.platform === 'linux')('watch mode reruns on a saved validator, and watches no old run', async () => {
  const oldRuns = Array.from({ length: 200 }, (_, n) => [`runs/old-${n}/workspace/src/a.js`, '']);
  const project = new Project({
    'specs/x.yaml': spec({ validators: { static: 's.json' } }),
    's.json': { fileAssertions: { required: ['seed.txt'] } },
    'turns/1/files/a': '',
    ...Object.fromEntries(oldRuns),
  });
  const { child, done } = project.startVitest(['watch', 'specs/x'], { HARNESS_MAX_ATTEMPTS: '1' });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await vi.waitFor(() => expect(output).toContain('Waiting for file changes'), 60_000);

  const descriptors = fs.readdirSync(`/proc/${child.pid}/fdinfo`).map((name) => `/proc/${child.pid}/fdinfo/${name}`);
  const watches = descriptors
    .filter(fs.existsSync)
    .flatMap((file) => fs.readFileSync(file, 'utf8').match(/^inotify/gm) ?? []);
  expect(watches.length).toBeLessThan(100);

  project.write({ 's.json': { fileAssertions: { required: ['added'] } } });
  await vi.waitFor(() => expect(output).toContain('Tests failed. Watching'), 60_000);
  expect(output).toContain('required-file:added');
  child.kill('SIGINT');
  await done;
});

test('--project specs works; a linked spec runs, a nested one is named, and a longer name is not paid for', async () => {
  const paid = spec({ requiredFiles: ['seed.txt'], generator: shellAgent('touch work') });
  const project = new Project({ 'elsewhere/shop.yaml': paid, 'specs/shop-big.yaml': paid, 'specs/old/y.yaml': paid });
  fs.symlinkSync(project.path('elsewhere/shop.yaml'), project.path('specs/shop.yaml'));

  const { code, output } = await project.vitest(['run', '--project', 'specs', 'specs/shop']);

  expect(code, output).toBe(0);
  expect(output).toMatch(/\[shop\] passed/);
  expect(output).toContain('[shop-big] Skipped');
  expect(output).toContain('specs/old/y.yaml is not run');
});

test('on a workspace, each tier is reported as it ends, and -t runs only what it needs', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ requiredFiles: ['a.txt'], validators: { commands: 'c.json' } }),
    'c.json': commands({
      first: 'echo first >> ~/ran',
      waits: 'until test -f ~/reported; do sleep 0.1; done',
      last: 'echo last >> ~/ran',
    }),
    'app/a.txt': '',
    'reporter.js': `import fs from 'node:fs';
      export default class { onTestCaseResult({ name }) { if (name === 'required-file:a.txt') fs.writeFileSync(process.env.HOME + '/reported', ''); } }`,
  });
  const env = { HARNESS_WORKSPACE: 'app' };

  expect((await project.vitest(['run', '-t', 'command:first'], env)).code).toBe(0);
  expect(project.read('../home/ran')).toBe('first\n');
  // The second command ends only once Vitest has reported Tier 0.
  expect((await project.vitest(['run', '--reporter=./reporter.js'], env)).code).toBe(0);
  expect(project.read('../home/ran')).toBe('first\nfirst\nlast\n');
});
