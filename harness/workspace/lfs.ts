import { constants, copyFileSync, chmodSync, lstatSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { bestEffort } from '../system/errors.js';
import { joinPaths, type Git } from './git.js';

const MAX_POINTER_BYTES = 1024;
const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\nsize (\d+)\n/;

/**
 * Replaces the Git LFS pointers among `files` by their content, from the store of the repository at `root`. Nothing is
 * downloaded. Returns the files whose content the store lacks.
 */
export async function fillLfsFiles(git: Git, root: string, folder: string, files: string[]): Promise<string[]> {
  const pointers = (await filesInLfs(git, files)).flatMap((file) => {
    const stats = lstatSync(path.join(folder, file));
    const mayBePointer = stats.isFile() && stats.size <= MAX_POINTER_BYTES;
    const [, oid, size] = (mayBePointer && POINTER.exec(readFileSync(path.join(folder, file), 'utf8'))) || [];
    return oid ? [{ file, oid, size: Number(size), mode: stats.mode }] : [];
  });
  if (pointers.length === 0) return [];
  const gitDir = path.resolve(root, (await git(['rev-parse', '--git-common-dir'])).trim());
  const store = path.resolve(gitDir, (await git(['config', '--default=lfs', '--get', 'lfs.storage'])).trim());
  const missing: string[] = [];
  for (const { file, oid, size, mode } of pointers) {
    const content = path.join(store, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
    if (bestEffort(() => statSync(content).size) === size) {
      copyFileSync(content, path.join(folder, file), constants.COPYFILE_FICLONE);
      chmodSync(path.join(folder, file), mode);
    } else missing.push(file);
  }
  return missing;
}

async function filesInLfs(git: Git, files: string[]): Promise<string[]> {
  // The answer has three fields a file: its path, the attribute and the value.
  const fields = (await git(['check-attr', '-z', '--stdin', '--all'], joinPaths(files))).split('\0');
  return fields.filter((_, at) => at % 3 === 0 && fields[at + 1] === 'filter' && fields[at + 2] === 'lfs');
}
