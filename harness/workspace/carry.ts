import { constants, cpSync, statSync } from 'node:fs';
import path from 'node:path';
import { isGlob, pathMatcher } from '../spec/parse/path-pattern.js';
import { walk } from '../system/disk.js';
import { bestEffort } from '../system/errors.js';

const NEVER_ENTERED = ['.git', 'node_modules'];

export function isEnvFile(file: string): boolean {
  return path.basename(file).startsWith('.env');
}

/** The files under `root` that a pattern names. A `.env` file is not named by its folder, or by a bare `*`. */
export function filesNamedBy(pattern: string, root: string, isSkipped: (file: string) => boolean): string[] {
  const segments = pattern.split('/');
  const firstGlob = segments.findIndex(isGlob);
  const start = firstGlob < 0 ? pattern : segments.slice(0, firstGlob).join('/');
  if (isSkipped(start)) return [];
  const inStart = (file: string): string => path.posix.join(start, file);
  const below = walk(path.join(root, start), (file, { name }) =>
    NEVER_ENTERED.includes(name) || isSkipped(inStart(file)) ? 'skip' : 'enter',
  );
  return [start, ...below.map(inStart)]
    .filter((file) => bestEffort(() => statSync(path.join(root, file)).isFile()))
    .filter(pathMatcher([pattern]))
    .filter((file) => !isEnvFile(file) || isEnvFile(pattern));
}

/** A link becomes a copy, so that nothing written to it reaches the original. What is already there stays. */
export function copyFiles(files: string[], from: string, to: string): void {
  for (const file of files) {
    const options = { dereference: true, force: false, mode: constants.COPYFILE_FICLONE };
    cpSync(path.join(from, file), path.join(to, file), options);
  }
}
