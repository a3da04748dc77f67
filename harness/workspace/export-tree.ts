import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withScratch } from '../system/scratch.js';
import { indexedFiles, type FetchedTree } from './fetch-tree.js';
import { createRepository, gitIn } from './git.js';
import { checkOut } from './history.js';

/** Writes a tree's files into a folder, byte for byte. The repository that has `objects` is only read. */
export function exportTree(objects: string, tree: string, folder: string): Promise<Omit<FetchedTree, 'commit'>> {
  return withScratch('export', async (gitDir) => {
    await createRepository(gitDir);
    await writeFile(path.join(gitDir, 'objects', 'info', 'alternates'), `${objects}\n`);
    await mkdir(folder, { recursive: true });
    await checkOut(gitDir, tree, folder);
    return indexedFiles(gitIn(folder, gitDir));
  });
}
