// A branch that someone has already written, as the work that is checked.
import { cpSync, lstatSync, type Stats } from 'node:fs';
import path from 'node:path';
import { usageError } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { remove } from '../system/scratch.js';
import { splitPaths, usersGit } from './git.js';
import { copyProject, prefixOf } from './project.js';

const MAX_MESSAGES = 30;

export interface Branch {
  /** As the user named them. With no `ref`, it is the working tree. */
  base: string;
  ref?: string;
  mergeBase: string;
  head: string;
  /** Its commit messages, oldest first. */
  messages: string;
}

export async function readBranch(
  root: string,
  base: string,
  ref: string | undefined,
  env: Environment,
): Promise<Branch> {
  const git = usersGit(root, env);
  const ask = (args: string[], mistake: string): Promise<string> =>
    git(args).then(
      (output) => output.trim(),
      () => Promise.reject(usageError(mistake)),
    );
  await ask(['rev-parse', '--git-dir'], `--base compares two commits, and ${root} is in no git repository.`);
  const commitOf = (name: string): Promise<string> =>
    ask(
      ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`],
      `There is no branch, tag or commit "${name}". In CI, try "origin/${name}".`,
    );
  const [from, head] = [await commitOf(base), await commitOf(ref ?? 'HEAD')];
  const unrelated = `"${base}" and "${ref ?? 'HEAD'}" have no commit in common. In a shallow clone, run \`git fetch --unshallow\`.`;
  const mergeBase = await ask(['merge-base', from, head], unrelated);
  const log = [
    'log',
    '--no-merges',
    '--reverse',
    `--max-count=${MAX_MESSAGES}`,
    '--format=%B',
    `${mergeBase}..${head}`,
    '--',
  ];
  return { base, ref, mergeBase, head, messages: (await git(log)).trim() };
}

/** Writes the branch's files into an empty folder, and lists them. The project is only read. */
export async function exportBranch(
  root: string,
  { head, ref }: Branch,
  folder: string,
  env: Environment,
): Promise<string[]> {
  const files = new Set((await copyProject(root, { file: root, line: 1 }, folder, env, head)).files);
  const changed = ref ? [] : await uncommittedFiles(root, env);
  const statsOf = (file: string): Stats | undefined => bestEffort(() => lstatSync(path.join(root, file)));
  const present = new Set(changed.filter((file) => statsOf(file)?.isDirectory() === false));
  const lostItsFolder = (file: string): boolean =>
    file.includes('/') && (present.has(path.dirname(file)) || lostItsFolder(path.dirname(file)));
  for (const file of changed) {
    // What has taken its folder's place may be a link to the user's own files, so nothing is removed through it.
    if (lostItsFolder(file)) {
      files.delete(file);
      continue;
    }
    const stats = statsOf(file);
    if (stats?.isDirectory() && !files.has(file))
      throw usageError(`${file} is a repository with changes that would go unchecked. Commit them, or add --ref HEAD.`);
    files.delete(file);
    await remove(path.join(folder, file));
    if (!stats || stats.isDirectory()) continue;
    cpSync(path.join(root, file), path.join(folder, file), { verbatimSymlinks: true });
    files.add(file);
  }
  return [...files];
}

async function uncommittedFiles(root: string, env: Environment): Promise<string[]> {
  const git = usersGit(root, env);
  const status = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
    '--',
    '.',
    ':!:*node_modules/*',
  ];
  const [entries, prefix] = await Promise.all([git(status), prefixOf(git)]);
  return splitPaths(entries).map((entry) => entry.slice('XY '.length + prefix.length));
}
