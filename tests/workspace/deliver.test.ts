import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { deliver, deliveredDigests } from '../../harness/loop/steps/deliver.js';
import { loadSpec } from '../../harness/spec/load.js';
import { History } from '../../harness/workspace/history.js';
import { copyProject } from '../../harness/workspace/project.js';
import type { Files } from '../support/project.js';
import { recipeProject } from '../support/recipe.js';

const BRANCH = 'harness/run-1-shop';

/** The parts of a run that delivery reads, on real repositories. The project is the folder `app`. */
async function seededRun(files: Files = {}, prepare = async (_project) => {}) {
  const project = await recipeProject({}, { 'old.txt': 'old', ...files }, 'app');
  await prepare(project);
  const spec = loadSpec(project.path('app/.harness/spec.yaml')).spec!;
  const directory = path.join(project.scratch, '1-shop');
  const workspace = path.join(directory, 'workspace');
  const history = new History(path.join(directory, 'history.git'), workspace);
  const seeded = await copyProject(spec.root, { file: '', line: 1 }, workspace, project.env);
  fs.rmSync(path.join(workspace, '.harness/spec.yaml'));
  await history.begin(
    seeded.files.filter((file) => !file.endsWith('spec.yaml')),
    'Seed',
  );
  const run = {
    job: { spec, checks: [] },
    workspace: { history },
    recorder: { state: { seeded }, directory, path: (...parts) => path.join(directory, ...parts) },
    host: { env: project.env },
  } as never;
  const attempt = async (written: Files, deleted: string[] = []) => {
    project.write(
      Object.fromEntries(Object.entries(written).map(([file, text]) => [path.join(workspace, file), text])),
    );
    for (const file of deleted) fs.rmSync(path.join(workspace, file));
    return history.commit(await history.snapshot((files) => ({ files })), 'Attempt');
  };
  const ship = async (commit: string, digest: string) =>
    (await deliver(run, commit, { digest, title: `Do ${digest}` }))!;
  return { project, spec, attempt, ship, git: (...args: string[]) => project.git('.', ...args) };
}

test('one commit arrives, with only what the agent changed, and a repeat makes no second', async () => {
  const { project, spec, attempt, ship, git } = await seededRun(
    { 'dos.txt': 'a\r\n', 'a.up': 'lower' },
    async (own) => {
      // These rules come after the files, so adding the files again would change them.
      own.write({
        '.gitattributes': '*.txt text\n*.up filter=upper\n',
        '../home/.gitconfig': '[user]\nname=owner\nemail=owner@localhost\n[filter "upper"]\nclean=tr a-z A-Z\n',
      });
      await own.git('.', 'add', '.gitattributes');
      await own.git('.', 'commit', '-qm', 'Add rules');
    },
  );
  const index = fs.readFileSync(project.path('.git/index'));
  await attempt({ 'key.txt': 'a key' });
  const written = {
    'new.txt': 'b\r\n',
    'b.up': 'new',
    'run.sh': '#!/bin/sh',
    'GENERATION_NOTES.md': '',
    '.harness/spec.yaml': '',
  };
  const passing = await attempt(written, ['key.txt', 'old.txt']);

  const delivered = await ship(passing, 'one');

  expect(delivered).toEqual({ branch: BRANCH, commit: await git('rev-parse', BRANCH) });
  expect(
    await git('log', '--format=%an: %s; %(trailers:separator=)', '--name-status', '--no-renames', `main..${BRANCH}`),
  ).toBe('owner: Do one; Harness-Increment: one in app/\n\nA\tapp/b.up\nA\tapp/new.txt\nD\tapp/old.txt\nA\tapp/run.sh');
  expect([await git('cat-file', '-s', `${BRANCH}:app/new.txt`), await git('show', `${BRANCH}:app/b.up`)]).toEqual([
    '2',
    'NEW',
  ]);
  expect(await git('ls-tree', BRANCH, 'app/run.sh')).toMatch(/^100755/);
  expect(fs.readFileSync(project.path('.git/index'))).toEqual(index);
  expect(await ship(passing, 'one')).toEqual(delivered);
  // As after a crash between the commit and its branch.
  await git('branch', '-D', BRANCH);
  expect(await ship(passing, 'one')).toEqual(delivered);

  expect(await deliveredDigests(spec, project.env)).toEqual([]);
  await git('update-ref', 'refs/heads/main', BRANCH);
  expect(await deliveredDigests(spec, project.env)).toEqual(['one']);
});

test('a branch that is checked out, or that the user has moved, stays where it is', async () => {
  const { attempt, ship, git } = await seededRun();
  const next = async (name: string) => ship(await attempt({ [name]: name }), name);
  await next('a');
  const second = await next('b');
  expect(second.branch).toBe(BRANCH);

  await git('worktree', 'add', '../elsewhere', BRANCH);
  expect((await next('c')).branch).toBe(`${BRANCH}-2`);
  await git('branch', '-f', `${BRANCH}-2`, 'main');
  expect((await next('d')).branch).toBe(`${BRANCH}-3`);

  expect(await git('rev-parse', BRANCH, `${BRANCH}-2`)).toBe(`${second.commit}\n${await git('rev-parse', 'main')}`);
  expect(await git('log', '--format=%s by %an', `main..${BRANCH}-3`)).toBe(
    ['d', 'c', 'b', 'a'].map((name) => `Do ${name} by vitest-harness`).join('\n'),
  );
});
