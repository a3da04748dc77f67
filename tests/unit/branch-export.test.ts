import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { exportBranch, readBranch } from '../../harness/workspace/branch.js';
import { library } from '../support/library.js';

test("a link that takes a folder's place is exported, and its target is left alone", async () => {
  const project = await library({ 'data/rows.csv': 'a,b\n' });
  const [moved, folder] = [project.path('../moved'), project.path('../export')];
  renameSync(project.path('data'), moved);
  symlinkSync(moved, project.path('data'));
  await project.git('.', 'add', '-A');
  mkdirSync(folder);
  const branch = await readBranch(project.root, 'main', undefined, project.env);

  const files = await exportBranch(project.root, branch, folder, project.env).catch(() => []);

  expect(project.exists('../moved/rows.csv')).toBe(true);
  expect(files.filter((file) => file.startsWith('data'))).toEqual(['data']);
});
