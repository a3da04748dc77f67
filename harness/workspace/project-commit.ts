import path from 'node:path';
import type { Change } from '../spec/changes.js';
import type { Environment } from '../system/environment.js';
import { withScratch } from '../system/scratch.js';
import { checkOutFiles } from './checkout.js';
import { joinPaths, OWN_IDENTITY, usersGit, type Git } from './git.js';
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
    // Git reads an unchanged .gitattributes from the index.
    await checkOutFiles(wanted.source.gitDir, wanted.source.commit, path.join(folder, prefix), files(false));
    const git = usersGit(folder, env, {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: path.join(scratch, 'index'),
    });
    const paths = (isDeleted: boolean): string => joinPaths(files(isDeleted).map((file) => prefix + file));
    await git([...EXPORT_SETTINGS, 'read-tree', wanted.base]);
    await git([...EXPORT_SETTINGS, 'update-index', '--force-remove', '-z', '--stdin'], paths(true));
    await git([...EXPORT_SETTINGS, 'update-index', '--add', '--replace', '-z', '--stdin'], paths(false));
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
