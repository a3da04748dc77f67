import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { deliver } from '../../harness/loop/steps/deliver.js';
import { deliveredDigests } from '../../harness/workspace/delivered-work.js';
import { usersGit } from '../../harness/workspace/git.js';
import { loadSpec } from '../../harness/spec/load.js';
import { History } from '../../harness/workspace/history.js';
import { copyProject } from '../../harness/workspace/project.js';
import { library } from '../support/library.js';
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
    seeded.checkout,
  );
  const warnings = new Set<string>();
  const run = {
    job: { spec, checks: [] },
    workspace: { history },
    recorder: {
      state: { seeded },
      directory,
      path: (...parts) => path.join(directory, ...parts),
      warnOnce: (text) => warnings.add(text),
    },
    host: { env: project.env },
  } as never;
  const attempt = async (written: Files, deleted: string[] = []) => {
    project.write(
      Object.fromEntries(Object.entries(written).map(([file, text]) => [path.join(workspace, file), text])),
    );
    for (const file of deleted) fs.rmSync(path.join(workspace, file));
    return history.commit(await history.snapshot((shipped) => shipped), 'Attempt');
  };
  const ship = async (commit: string, digest: string) =>
    (await deliver(run, commit, { digest, title: `Do ${digest}` }))!;
  return {
    project,
    spec,
    seeded,
    workspace,
    history,
    warnings,
    attempt,
    ship,
    git: (...args: string[]) => project.git('.', ...args),
  };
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

  expect(delivered).toEqual({ branch: BRANCH, commit: await git('rev-parse', BRANCH), recordings: [] });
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

  expect(await deliveredDigests(usersGit(spec.root, project.env))).toEqual([]);
  await git('update-ref', 'refs/heads/main', BRANCH);
  expect(await deliveredDigests(usersGit(spec.root, project.env))).toEqual(['one']);
});

test('an increment is not done once its code is gone, whatever else is left or came between', async () => {
  const project = await library();
  const commit = async (message: string, files: Files) => {
    project.write(files);
    await project.git('.', 'add', '.');
    await project.git('.', 'commit', '-qm', message);
  };
  const done = () => deliveredDigests(usersGit(project.root, project.env));
  await commit('Harness-Increment: one', { 'src/a.js': 'first', 'README.md': 'one\ntwo\nthree\n' });
  await commit('Harness-Increment: two', { 'src/a.js': 'second' });
  expect(await done()).toEqual(['two', 'one']);

  await commit('Drop it', { 'src/a.js': '' });
  expect(await done()).toEqual([]);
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

test("a run has none of the project's other objects, and is delivered after its commit was rewritten and pruned", async () => {
  const { project, seeded, workspace, history, warnings, attempt, ship, git } = await seededRun({}, async (own) => {
    await own.git('.', 'checkout', '-qb', 'solution');
    own.write({ 'app/answer.txt': 'the answer' });
    await own.git('.', 'add', '.');
    await own.git('.', 'commit', '-qm', 'Solve');
    await own.git('.', 'checkout', '-q', 'main');
    await own.git('.', 'gc', '-q');
  });
  await history.copyGitInto(workspace);
  const foreign = await git('rev-parse', 'solution:app/answer.txt', 'main:app/.harness/spec.yaml', 'main');
  for (const folder of [history.gitDir, workspace]) {
    const objects = await project.git(folder, 'cat-file', '--batch-all-objects', '--batch-check');
    expect(foreign.split('\n').filter((id) => objects.includes(id))).toEqual([]);
  }
  project.write({ 'app/old.txt': 'rewritten' });
  await git('commit', '-qa', '--amend', '-m', 'Rewritten');
  await git('branch', '-D', 'solution');
  await git('reflog', 'expire', '--expire=now', '--all');
  await git('gc', '-q', '--prune=now');
  await expect(git('cat-file', '-t', seeded.commit!)).rejects.toThrow(/object/);
  const log = () => git('log', '--reverse', '--format=%s', '--name-status', `main..${BRANCH}`);

  await ship(await attempt({ 'new.txt': 'new' }), 'one');

  expect(await log()).toBe('Do one\n\nA\tapp/new.txt');
  expect([...warnings]).toEqual([expect.stringContaining('The checks did not run on that')]);

  await ship(await attempt({ 'old.txt': 'old, and more' }), 'two');

  expect(await log()).toMatch(/Put back the files.*\n\nM\tapp.old.txt\nDo two\n\nM\tapp.old.txt$/);
  expect(await git('show', `${BRANCH}^:app/old.txt`)).toBe('old');
  expect([...warnings][1]).toContain("undoes the project's own changes to app/old.txt");
  await history.shareGitWithWorkspace();
  expect(await project.git(workspace, 'fsck', '--no-dangling')).toBe('');
  expect(await project.git(workspace, 'count-objects', '-v')).toMatch(/^count: 0\n[^]*^packs: 0$/m);
});

test('a huge file does not reach the branch in silence', async () => {
  const { attempt, ship, warnings } = await seededRun();

  await ship(await attempt({ 'debug.log': Buffer.alloc(51 * 1024 * 1024), 'small.txt': 'small' }), 'one');

  expect([...warnings]).toEqual([expect.stringContaining('app/debug.log, 51 MiB')]);
});

/** A pointer, and its content in the project's store, as Git LFS writes them. */
function lfsFile(file: string, content: string, isStored = true): Files {
  const oid = createHash('sha256').update(content).digest('hex');
  return {
    [file]: `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${content.length}\n`,
    ...(isStored && { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: content }),
  };
}

test("Git LFS files are filled from the project's store, and those that it lacks are named", async () => {
  // As long as its pointer, so that only its time tells git of the change.
  const model = 'm'.repeat(128);
  const { seeded, history, attempt, ship, git } = await seededRun({}, async (own) => {
    own.write({ '.gitattributes': '*.bin filter=lfs -text', ...lfsFile('app/model.bin', model) });
    own.write({ ...lfsFile('app/absent.bin', 'elsewhere', false), ...lfsFile('app/sample.txt', 'not in LFS') });
    await own.git('.', 'add', '.');
    await own.git('.', 'commit', '-qm', 'Add assets');
  });

  const commit = await attempt({ 'new.txt': 'new' });
  await ship(commit, 'one');

  expect(await git('cat-file', '-s', 'main:app/model.bin')).toBe('128');
  expect(await history.textAt(commit, 'model.bin')).toBe(model);
  expect(await history.textAt(commit, 'sample.txt')).toMatch(/^version /);
  expect(seeded.pointers).toEqual(['absent.bin']);
  expect(await git('diff', '--name-only', 'main', BRANCH)).toBe('app/new.txt');
});

test('a file that a new .gitattributes takes out of Git LFS arrives with its content', async () => {
  const { attempt, ship, git } = await seededRun({}, async (own) => {
    own.write({ 'app/.gitattributes': '*.bin filter=lfs\n*.dat filter=lfs' });
    own.write({ ...lfsFile('app/model.bin', 'weights'), ...lfsFile('app/kept.dat', 'rows') });
    await own.git('.', 'add', '.');
    await own.git('.', 'commit', '-qm', 'Add assets');
  });

  await ship(await attempt({ '.gitattributes': '*.dat filter=lfs' }), 'one');

  expect(await git('show', `${BRANCH}:app/model.bin`)).toBe('weights');
  expect(await git('diff', '--name-only', 'main', BRANCH)).toBe('app/.gitattributes\napp/model.bin');
});

test.skipIf(!which.sync('git-lfs', { nothrow: true }))(
  'with git-lfs, a changed file arrives as a pointer',
  async () => {
    const { project, workspace, history, attempt, ship, git } = await seededRun({}, async (own) => {
      await own.git('.', 'lfs', 'install');
      await own.git('app', 'lfs', 'track', '*.bin');
      own.write({ 'app/model.bin': 'first' });
      await own.git('.', 'add', '.');
      await own.git('.', 'commit', '-qm', 'Add a model');
    });
    expect(project.read(workspace, 'model.bin')).toBe('first');
    await history.copyGitInto(workspace);
    expect(await project.git(workspace, 'status', '--short')).toBe('');

    await ship(await attempt({ 'model.bin': 'second' }), 'one');

    expect(await git('show', `${BRANCH}:app/model.bin`)).toMatch(/^version /);
    await git('merge', BRANCH);
    expect(project.read('app/model.bin')).toBe('second');
  },
);
