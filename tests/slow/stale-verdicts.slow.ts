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
