import path from 'node:path';
import { HARNESS_PATHS } from '../model/workspace-layout.js';
import { withScratch } from '../system/scratch.js';
import { DiskEntries } from './disk-entries.js';
import { createRepository, gitIn, splitPaths, usersGit, type Git } from './git.js';

/** Left by file managers and editors. Most people ignore them in their global settings, which a run does not read. */
const DESKTOP_FILES = ['.DS_Store', '._*', 'Thumbs.db', '.*.swp'];

export const NEVER_SHIPPED = ['node_modules', ...DESKTOP_FILES, ...HARNESS_PATHS.map((file) => `/${file}`)];

const UNTRACKED = [
  'ls-files',
  '-z',
  '--others',
  '--exclude-standard',
  ...NEVER_SHIPPED.map((pattern) => `--exclude=${pattern}`),
];
/** The name of an index entry that stands for no file. */
export const PLACEHOLDER = '.harness-placeholder';
const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

export interface Listing {
  files: string[];
  /** The paths that differ from the seed, deleted ones too. Absent where there is no seed. */
  touched?: Set<string>;
}

/** A folder as it compares with an index. */
export interface Comparison {
  indexed: string[];
  touched: Set<string>;
}

export async function compareWithIndex(git: Git): Promise<Comparison> {
  // Unlike `diff-files`, this leaves out a file that has only a new time, and notes that time in the index.
  const differing = ['diff', '-z', '--name-only', '--no-renames', '--ignore-submodules'];
  const [indexed, touched] = await Promise.all([git(['ls-files', '-z']), git(differing)]);
  return { indexed: splitPaths(indexed), touched: new Set(splitPaths(touched)) };
}

/**
 * The files in `git`'s index and those that no `.gitignore` excludes. The index must be the harness's own. Only what
 * differs from it is looked at here, which keeps a large repository quick.
 */
export async function listWithOwnIndex(git: Git, folder: string): Promise<Listing & Comparison> {
  const [{ indexed, touched }, others] = await Promise.all([compareWithIndex(git), git(UNTRACKED).then(splitPaths)]);
  const nestedRepositories = others.filter((entry) => entry.endsWith('/'));
  if (nestedRepositories.length > 0) {
    // Scaffolding tools leave repositories in subfolders. Git enters one only if its index has a file there.
    const placeholders = nestedRepositories.map((nested) => `100644 ${EMPTY_BLOB}\t${nested}${PLACEHOLDER}\0`);
    await git(['update-index', '-z', '--index-info'], placeholders.join(''));
    return listWithOwnIndex(git, folder);
  }
  // On a disk that ignores case, git takes the old name of a renamed file for unchanged.
  const newNames = new Set(others.map((file) => file.toLowerCase()));
  const oldNames = others.length > 0 ? indexed.filter((file) => newNames.has(file.toLowerCase())) : [];
  for (const file of [...others, ...oldNames]) touched.add(file);
  const disk = new DiskEntries(folder);
  const files = [...others, ...indexed].filter((file) => !touched.has(file) || disk.kindOf(file) === 'file');
  return { files, indexed, touched };
}

/** The files that a commit of one of the user's folders would hold. The folder and its repository are only read. */
export async function shippedFiles(folder: string): Promise<string[]> {
  if (!(await isVersioned(gitIn(folder)))) return listPlainFolder(folder);
  // Many ignore `.env` in their global settings.
  const git = usersGit(folder, process.env);
  const listing = ['-c', 'core.ignoreCase=false', ...UNTRACKED, '--cached'];
  const files: string[][] = [];
  const disk = new DiskEntries(folder);
  for (const entry of new Set(splitPaths(await git(listing)))) {
    const kind = disk.kindOf(entry);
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
    return (await listWithOwnIndex(gitIn(folder, gitDir), folder)).files;
  });
}
