import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../system/environment.js';
import { exportTree, type TreeContents } from './checkout.js';
import { hasCommit, objectsOf, usersGit } from './git.js';
import { fillLfsFiles } from './lfs.js';

/** A seed's files, with what could not be had of them. */
export interface Filled {
  files: string[];
  /** Those whose files are among `files`. */
  submodules: string[];
  emptySubmodules: string[];
  /** Git LFS files that are only pointers. */
  pointers: string[];
}

export function unfilled({ files, submodules }: TreeContents): Filled {
  return { files, submodules: [], emptySubmodules: submodules.map(({ folder }) => folder), pointers: [] };
}

/** Adds to an exported tree what a commit only points to, submodules and Git LFS files, from the checkout at `root`. */
export async function fill(root: string, folder: string, tree: TreeContents, env: Environment): Promise<Filled> {
  const pointers = await fillLfsFiles(usersGit(root, env), root, folder, tree.files);
  const filled: Filled = { files: tree.files, submodules: [], emptySubmodules: [], pointers };
  for (const { folder: name, commit } of tree.submodules) {
    const [source, target] = [path.join(root, name), path.join(folder, name)];
    const git = usersGit(source, env);
    if (!existsSync(path.join(source, '.git')) || !(await hasCommit(git, commit))) {
      filled.emptySubmodules.push(name);
      continue;
    }
    const inner = await fill(source, target, await exportTree(await objectsOf(git, source), commit, target), env);
    filled.submodules.push(name);
    for (const key of ['files', 'emptySubmodules', 'pointers'] as const)
      filled[key] = filled[key].concat(inner[key].map((file) => `${name}/${file}`));
  }
  return filled;
}
