import { accessSync, constants, lstatSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { HARNESS_PATHS } from '../model/workspace-layout.js';
import { withScratch } from '../system/scratch.js';
import { createRepository, gitIn, splitPaths, type Git } from './git.js';

export const NEVER_SHIPPED = ['node_modules', ...HARNESS_PATHS.map((file) => `/${file}`)];

const LIST = [
  'ls-files',
  '-z',
  '--cached',
  '--others',
  '--exclude-standard',
  ...NEVER_SHIPPED.map((pattern) => `--exclude=${pattern}`),
];
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** The files in `git`'s index and those that no `.gitignore` excludes. The index must be the harness's own. */
export async function listWithOwnIndex(git: Git, folder: string): Promise<string[]> {
  for (;;) {
    const entries = splitPaths(await git(LIST));
    const nestedRepositories = entries.filter((entry) => entry.endsWith('/'));
    if (nestedRepositories.length === 0) return entries.filter((file) => kindOf(folder, file) === 'file');
    // Scaffolding tools leave repositories in subfolders. Git enters one only if its index has a file there.
    const placeholders = nestedRepositories.map((nested) => `100644 ${EMPTY_BLOB}\t${nested}.harness-placeholder\0`);
    await git(['update-index', '-z', '--index-info'], placeholders.join(''));
  }
}

/** The files that a commit of one of the user's folders would hold. The folder and its repository are only read. */
export async function shippedFiles(folder: string): Promise<string[]> {
  const git = gitIn(folder);
  const isOwnTree = await isVersioned(git);
  if (!isOwnTree) return listPlainFolder(folder);
  const files: string[][] = [];
  for (const entry of new Set(splitPaths(await git(LIST)))) {
    const kind = kindOf(folder, entry);
    if (kind === 'file') files.push([entry]);
    if (kind === 'folder')
      files.push((await listPlainFolder(path.join(folder, entry))).map((file) => path.posix.join(entry, file)));
  }
  return [...new Set(files.flat())];
}

/** Whether a repository around the folder has a say about its files: not if it ignores the whole folder. */
async function isVersioned(git: Git): Promise<boolean> {
  const succeeds = (args: string[]): Promise<string | undefined> => git(args).catch(() => undefined);
  const prefix = await succeeds(['rev-parse', '--show-prefix']);
  if (prefix === undefined) return false;
  return prefix.trim() === '' || (await succeeds(['check-ignore', '--no-index', '.'])) === undefined;
}

function listPlainFolder(folder: string): Promise<string[]> {
  return withScratch('index', async (gitDir) => {
    await createRepository(gitDir);
    return listWithOwnIndex(gitIn(folder, gitDir), folder);
  });
}

/** A link counts as a file. What lies behind a linked folder, or cannot be read, is not in the tree. */
function kindOf(folder: string, entry: string): 'file' | 'folder' | undefined {
  const target = path.resolve(folder, entry);
  try {
    if (realpathSync.native(path.dirname(target)) !== path.dirname(target)) return undefined;
    const stats = lstatSync(target);
    if (stats.isDirectory()) return 'folder';
    if (stats.isFile()) accessSync(target, constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink() ? 'file' : undefined;
  } catch {
    return undefined;
  }
}
