/** @module-tag slow */
import { expect, test } from 'vitest';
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
