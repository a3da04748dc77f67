import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withScratch } from '../system/scratch.js';
import { createRepository, gitIn, joinPaths, splitPaths, type Git } from './git.js';

export interface TreeContents {
  files: string[];
  submodules: { folder: string; commit: string }[];
}

/** What git knows of a folder that it has just written. With this, a history can begin without reading the files. */
export interface KnownCheckout {
  objects: string;
  index: Buffer;
  /** Git trusts no entry whose file is as new as the index. */
  indexWrittenAt: Date;
}

/** Writes those of a commit's files that the folder lacks or has changed. With an `index` of its own, the repository is only read. */
export async function checkOut(gitDir: string, commit: string, folder: string, index?: string): Promise<Git> {
  await mkdir(folder, { recursive: true });
  const git = gitIn(folder, gitDir, ['checkout.workers=0'], index);
  await git(['read-tree', '--reset', '-u', commit]);
  return git;
}

/** Writes some of a commit's files into a folder, over what is there. The repository is only read. */
export function checkOutFiles(gitDir: string, commit: string, folder: string, files: string[]): Promise<void> {
  return withScratch('index', async (scratch) => {
    await mkdir(folder, { recursive: true });
    const git = gitIn(folder, gitDir, [], path.join(scratch, 'index'));
    await git(['read-tree', commit]);
    await git(['checkout-index', '--force', '-z', '--stdin'], joinPaths(files));
  });
}

/** Writes a tree of one of the user's repositories into a folder, byte for byte. That repository is only read. */
export function exportTree(
  objects: string,
  tree: string,
  folder: string,
): Promise<TreeContents & { checkout: KnownCheckout }> {
  return withScratch('export', async (gitDir) => {
    await createRepository(gitDir);
    await writeFile(alternatesFile(gitDir), `${objects}\n`);
    const contents = await indexedFiles(await checkOut(gitDir, tree, folder));
    const index = path.join(gitDir, 'index');
    const checkout = { objects, index: await readFile(index), indexWrittenAt: (await stat(index)).mtime };
    return { ...contents, checkout };
  });
}

/** Names the other repositories from which this one reads objects. */
export function alternatesFile(gitDir: string): string {
  return path.join(gitDir, 'objects', 'info', 'alternates');
}

export async function indexedFiles(git: Git): Promise<TreeContents> {
  const contents: TreeContents = { files: [], submodules: [] };
  for (const entry of splitPaths(await git(['ls-files', '-z', '--stage']))) {
    const name = entry.slice(entry.indexOf('\t') + 1);
    if (entry.startsWith('160000')) contents.submodules.push({ folder: name, commit: entry.split(' ')[1]! });
    else contents.files.push(name);
  }
  return contents;
}
