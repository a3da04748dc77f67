/** @module-tag slow */
import { expect, test } from 'vitest';
import { judgedProject } from '../support/judged-app.js';
import { shellAgent } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

test('a script for hedera-harness 2 clones a project, and continues a run by its branch', async () => {
  const project = await recipeProject({ generator: shellAgent('touch page'), requiredFiles: ['page'] });

  const cloned = await project.harness(['init', '../copy', '--repo', project.root, '--ref', 'main', '--skip-install']);

  expect(cloned.code, cloned.output).toBe(0);
  expect(await project.git('../copy', 'log', '--format=%s')).toBe('Start the project');
  expect(project.exists('../copy/.harness/spec.yaml')).toBe(true);
  expect((await project.harness(['init', '../copy', '--repo', project.root])).output).toContain('is not empty');

  expect((await project.harness(['run'])).code).toBe(0);
  const { branch, runDirectory } = project.report;
  const { code, output } = await project.harness(['run', '.harness/spec.yaml', '--continue', branch]);

  expect([code, project.report.runDirectory], output).toEqual([0, runDirectory]);
});

test('a clone gets its packages unless --skip-install says otherwise', async () => {
  const project = await recipeProject({}, { 'package.json': { scripts: { postinstall: 'touch installed' } } });
  const clone = (...args: string[]) => project.harness(['init', ...args, '--repo', project.root]);

  expect([(await clone('../whole')).code, (await clone('../bare', '--skip-install')).code]).toEqual([0, 0]);
  expect([project.exists('../whole/installed'), project.exists('../bare/installed')]).toEqual([true, false]);
});

test("a script finds a version 3 recipe's evaluation under the names that it knows", async () => {
  const verdict = { passed: false, issues: [{ contractAssertion: 'C1', severity: 'major', message: 'No list' }] };
  const judge = `console.log(${JSON.stringify(JSON.stringify(verdict))});`;
  const project = judgedProject(['One.'], judge, {}, { schemaVersion: 3, skills: [], seed: undefined });
  project.runs = '.harness/runs';

  const { code, output } = await project.validateSemantic();

  expect(code, output).toBe(1);
  expect(project.report.evaluation).toMatchObject({
    passed: false,
    findings: [{ id: 'semantic:C1', category: 'eval' }],
  });
  expect(JSON.parse(project.artifact('status.json')).evaluationPassed).toBe(false);
});
