import { constants, cpSync, existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { isGlob, pathMatcher } from '../spec/parse/path-pattern.js';

const NEVER_ENTERED = ['.git', 'node_modules'];

export function isEnvFile(file: string): boolean {
  return path.basename(file).startsWith('.env');
}

/** The files under `root` that a pattern names. A `.env` file is not named by its folder, or by a bare `*`. */
export function filesNamedBy(pattern: string, root: string, isSkipped: (file: string) => boolean): string[] {
  const segments = pattern.split('/');
  const firstGlob = segments.findIndex(isGlob);
  const walk = (entry: string): string[] => {
    const target = path.join(root, entry);
    if (isSkipped(entry) || !existsSync(target)) return [];
    const stats = statSync(target);
    if (!stats.isDirectory()) return stats.isFile() ? [entry] : [];
    return readdirSync(target, { withFileTypes: true })
      .filter((child) => !NEVER_ENTERED.includes(child.name))
      .filter((child) => !child.isSymbolicLink() || !existsSync(`${target}/${child.name}/`))
      .flatMap(({ name }) => walk(path.posix.join(entry, name)));
  };
  return walk(firstGlob < 0 ? pattern : segments.slice(0, firstGlob).join('/'))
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
