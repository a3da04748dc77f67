import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Project, commands, shellAgent, spec } from '../support/project.js';

test.each([
  ['a second command', 'npm --version && sh -n src/*.sh', {}],
  ['a script of the package', 'npm install --offline --no-audit', { postinstall: 'sh -n src/app.sh' }],
])('an install that also runs %s is run again when a source changes', async (_, install, scripts) => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'commands.json' } }),
    'commands.json': commands({ install }),
    'app/package.json': { name: 'app', scripts },
    'app/src/app.sh': 'true',
  });
  expect((await project.validate()).code).toBe(0);

  project.write({ 'app/src/app.sh': 'if' });

  expect((await project.validate()).code).toBe(1);
});

test('an install that only fetches packages is skipped when a source changes', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ validators: { commands: 'commands.json' } }),
    'commands.json': commands({ install: 'npm install --offline --no-audit' }),
    'app/package.json': { name: 'app', scripts: { build: 'sh src/app.sh' } },
  });
  await project.validate();
  project.write({ 'app/src/app.sh': 'true' });

  await project.validate();

  expect(project.evidence('command:install')).toContain('Skipped');
});

test('a rollback does not take back what the user edited in between', async () => {
  const project = new Project();
  const waiting = project.path('waiting');
  project.write({
    'specs/x.yaml': spec({
      rollback: true,
      maxAttempts: 2,
      retryFailures: false,
      generator: shellAgent('if [ -f one ]; then mv one two; else touch one; fi'),
      validators: { commands: 'commands.json' },
    }),
    'commands.json': commands({
      wait: `if [ -f two ] && [ ! -f ${waiting} ]; then touch ${waiting}; sleep 60; fi`,
      one: 'test -f one',
      never: 'false',
    }),
  });
  const { child, done } = project.startHarness(['run', 'specs/x.yaml']);
  await vi.waitUntil(() => project.exists(waiting), { timeout: 60_000 });
  child.kill('SIGINT');
  await done;
  project.write({ [`${project.runDirectory}/workspace/mine.txt`]: 'my edit' });

  expect((await project.resume()).code).toBe(1);

  expect(project.artifact('workspace/mine.txt')).toBe('my edit');
});

test('a matrix is not continued without some of its trials', async () => {
  const project = new Project({
    'specs/x.yaml': spec({
      trials: 2,
      maxAttempts: 1,
      requiredFiles: ['done.txt'],
      generator: shellAgent('case $PWD in */trial-[12]/*) touch done.txt;; esac'),
    }),
  });
  expect((await project.harness(['run', 'specs/x.yaml', '--trials', '3'])).code).toBe(1);

  const { code, output } = await project.resume();

  expect(code, output).toBe(2);
  expect(output).toContain('trial-3');
});

test('a pass that was never told is not told once the checks have changed', async () => {
  const specWith = (requiredFiles: string[]) => ({
    'specs/x.yaml': spec({ maxAttempts: 1, requiredFiles, generator: shellAgent('touch done.txt') }),
  });
  const project = new Project(specWith(['done.txt']));
  expect((await project.run()).code).toBe(0);
  fs.rmSync(`${project.runDirectory}/status.json`);
  project.write(specWith(['done.txt', 'more.txt']));

  expect((await project.resume()).code).toBe(1);
});

test('a pass is not approved once the spec has gained a check', async () => {
  const specWith = (requiredFiles: string[]) => ({
    'specs/x.yaml': spec({ humanGate: true, requiredFiles, generator: shellAgent('touch done.txt') }),
  });
  const project = new Project(specWith(['done.txt']));
  expect((await project.run()).code).toBe(4);

  project.write(specWith(['done.txt', 'more.txt']));
  expect((await project.harness(['approve'])).code).toBe(2);

  project.write(specWith(['done.txt']));
  expect((await project.harness(['approve'])).code).toBe(0);
});
