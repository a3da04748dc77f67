import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Change } from '../spec/changes.js';
import type { Environment } from '../system/environment.js';
import { withScratch } from '../system/scratch.js';
import { checkOutFiles } from './checkout.js';
import { gitIn, joinPaths, OWN_IDENTITY, splitPaths, usersGit, type Git } from './git.js';
import { prefixOf } from './project.js';

/** The export is on an ordinary disk, whatever the user's checkout is. */
const EXPORT_SETTINGS = [
  'core.fileMode=true',
  'core.symlinks=true',
  'core.ignoreCase=false',
  'core.safecrlf=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
].flatMap((setting) => ['-c', setting]);

export interface ProjectCommit {
  /** The commit of the project to which the changes are made. */
  base: string;
  changes: Change[];
  /** Where the changed files are to be found. */
  source: { gitDir: string; commit: string };
  parent: string;
  message: string;
}

/**
 * Writes a commit into the user's repository, through an index of its own. Only the changed files pass through the
 * repository's line-end rules and filters, as under `git add`; all others keep the very blobs of `base`.
 */
export async function commitToProject(root: string, env: Environment, wanted: ProjectCommit): Promise<string> {
  const inProject = usersGit(root, env);
  const prefix = await prefixOf(inProject);
  const gitDir = (await inProject(['rev-parse', '--absolute-git-dir'])).trim();
  const tree = await withScratch('deliver', async (scratch) => {
    const folder = path.join(scratch, 'tree');
    const files = (isDeleted: boolean): string[] =>
      wanted.changes.filter(({ kind }) => (kind === 'deleted') === isDeleted).map(({ file }) => file);
    const git = usersGit(folder, env, {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: path.join(scratch, 'index'),
    });
    const { source } = wanted;
    const update = (options: string[], paths: string[]): Promise<string> =>
      git(
        [...EXPORT_SETTINGS, 'update-index', ...options, '-z', '--stdin'],
        joinPaths(paths.map((file) => prefix + file)),
      );
    const add = async (paths: string[]): Promise<void> => {
      await checkOutFiles(source.gitDir, source.commit, path.join(folder, prefix), paths);
      await update(['--add', '--replace'], paths);
    };
    // Git reads an unchanged .gitattributes from the index.
    const changesAttributes = wanted.changes.some(({ file }) => path.basename(file) === '.gitattributes');
    const inLfs = async (): Promise<Set<string>> =>
      new Set(changesAttributes ? splitPaths(await git(['ls-files', '-z', ':(attr:filter=lfs)'])) : []);
    await mkdir(folder);
    await git([...EXPORT_SETTINGS, 'read-tree', wanted.base]);
    const before = await inLfs();
    await update(['--force-remove'], files(true));
    await add(files(false));
    // The checks saw a file's content. Once it has left Git LFS, nothing would fill in its pointer.
    const after = await inLfs();
    const hasLeft = (file: string): boolean => before.has(prefix + file) && !after.has(prefix + file);
    const listing = ['ls-tree', '-r', '-z', '--name-only', source.commit];
    if (before.size > 0) await add(splitPaths(await gitIn(source.gitDir, source.gitDir)(listing)).filter(hasLeft));
    return (await git([...EXPORT_SETTINGS, 'write-tree'])).trim();
  });
  const commitTree = ['commit-tree', '--no-gpg-sign', tree, '-p', wanted.parent];
  const commit = await inProject(['-c', 'user.useConfigOnly=true', ...commitTree], wanted.message).catch(() =>
    usersGit(root, env, OWN_IDENTITY)(commitTree, wanted.message),
  );
  return commit.trim();
}

/** The files of more than `maxBytes` that a commit of the user's repository adds or changes. Git LFS's are small there. */
export async function largeFilesIn(
  git: Git,
  commit: string,
  maxBytes: number,
): Promise<{ file: string; bytes: number }[]> {
  const diff = await git(['diff-tree', '-r', '-z', '--no-commit-id', '--no-renames', '--diff-filter=d', commit]);
  const entries = [...diff.matchAll(/ (\w+) \w\0([^\0]+)\0/g)];
  const sizes = await git(['cat-file', '--batch-check=%(objectsize)'], entries.map(([, blob]) => `${blob}\n`).join(''));
  const lines = sizes.split('\n');
  return entries
    .map(([, , file], at) => ({ file: file!, bytes: Number(lines[at]) }))
    .filter(({ bytes }) => bytes > maxBytes);
}
