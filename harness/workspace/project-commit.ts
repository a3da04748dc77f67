import path from 'node:path';
import type { Change } from '../spec/changes.js';
import type { Environment } from '../system/environment.js';
import { withScratch } from '../system/scratch.js';
import { exportTree } from './export-tree.js';
import { joinPaths, OWN_IDENTITY, usersGit } from './git.js';
import { prefixOf } from './project.js';

/** The export is a complete folder on an ordinary disk, whatever the user's checkout is. */
const EXPORT_SETTINGS = [
  'core.fileMode=true',
  'core.symlinks=true',
  'core.ignoreCase=false',
  'core.safecrlf=false',
  'core.sparseCheckout=false',
  'core.splitIndex=false',
].flatMap((setting) => ['-c', setting]);

export interface ProjectCommit {
  /** The commit of the project that the run started from. */
  base: string;
  changes: Change[];
  /** Where the changed files are to be found. */
  source: { objects: string; commit: string };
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
    await exportTree(wanted.source.objects, wanted.source.commit, path.join(folder, prefix));
    const git = usersGit(folder, env, {
      GIT_DIR: gitDir,
      GIT_WORK_TREE: folder,
      GIT_INDEX_FILE: path.join(scratch, 'index'),
    });
    const paths = (isDeleted: boolean): string =>
      joinPaths(
        wanted.changes.filter(({ kind }) => (kind === 'deleted') === isDeleted).map(({ file }) => prefix + file),
      );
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
