/** @module-tag slow */
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { COUNTER, scriptedJudge } from '../support/judged-app.js';
import { Project, shellAgent } from '../support/project.js';

const ADD = `async C1({ use, ref }) {
  await use('browser_navigate', { url: '/' });
  await use('remember_number', { name: 'count', target: '#count' });
  await use('browser_click', { target: ref('button "Add"') });
  await use('verify_number_change', { name: 'count', target: '#count', by: 1 });
}`;
const BROKEN = COUNTER.replace('count += 1', 'count += 2');

test('a feature arrives with its recording, which guards it in another clone', { timeout: 300_000 }, async () => {
  const project = new Project({
    '.gitignore': 'node_modules',
    '.harness/prd.md': '# Add one',
    '.harness/spec.yaml': {
      schemaVersion: 3,
      skills: [],
      generator: shellAgent("sed 's/count += 2/count += 1/' server.cjs > fixed && mv fixed server.cjs"),
      contract: '.harness/contract.json',
      validator: { provider: 'command', command: process.execPath, args: ['{root}/judge.mjs', '{promptFile}'] },
      validators: { playwright: '.harness/smoke.yaml' },
    },
    '.harness/contract.json': { assertions: [{ id: 'C1', statement: 'Add adds one.', howToVerify: 'Press it.' }] },
    '.harness/smoke.yaml': { server: { command: 'node server.cjs' } },
    'judge.mjs': scriptedJudge(ADD),
    'server.cjs': BROKEN,
  });
  project.runs = '.harness/runs';
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) await project.git('.', ...args);

  const { code, output } = await project.harness(['run']);
  expect(code, output).toBe(0);
  expect(project.artifact('pull-request.md')).toContain('.harness/recordings/spec/C1.recording');
  await project.git('.', 'merge', project.report.branch);
  expect(await project.git('.', 'show', '--name-only', '--format=')).toBe(
    '.harness/recordings/spec/C1.recording\nserver.cjs',
  );

  // A clone has only what is committed.
  fs.rmSync(project.path('.harness/runs'), { recursive: true });
  project.write({ 'server.cjs': BROKEN });
  const checked = await project.harness(['validate', '--base', 'HEAD']);
  expect([checked.code, project.failing], checked.output).toEqual([1, ['semantic:C1']]);
  expect(project.report.semanticValidation).toMatchObject({ judgeCalls: 0, assertions: [{ by: 'replay' }] });
});
