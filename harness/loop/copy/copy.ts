import { mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { holderOf, lockRun } from '../../store/lock.js';
import { Abort } from '../../system/abort.js';
import { cacheFolder, digestOf } from '../../system/cache.js';
import { ownTag, type Environment } from '../../system/environment.js';
import { unlessMissing } from '../../system/errors.js';
import { remove } from '../../system/scratch.js';

/** Enough to find the processes that a killed validation left. */
const KEPT_CLAIMS = 3;

/** A kept copy of the user's files, in their cache. Each has its own absolute path there, under `prefix`. */
export class Copy {
  readonly prefix: string;

  constructor(
    readonly directory: string,
    readonly release: () => void = () => {},
  ) {
    this.prefix = path.join(directory, 'files');
  }

  pathOf(file: string): string {
    return this.prefix + file;
  }

  /** Turns each path under `root` that a text names into the copy's. */
  relocate(text: string, root: string): string {
    const escaped = root.replace(/[^\w/]/g, '\\$&');
    return text.replace(new RegExp(`(?<![\\w.-])${escaped}(?=[/:"'\\s]|$)`, 'g'), () => this.pathOf(root));
  }
}

/** A copy for this workspace that no other process uses. It is this process's until it is released, or that ends. */
export async function claimCopy(workspace: string, env: Environment): Promise<Copy> {
  const folder = cacheFolder(env, 'copies');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (let number = 1; ; number++) {
    const directory = path.join(realpathSync(folder), `${digestOf(workspace).slice(0, 12)}-${number}`);
    if (holderOf(directory)?.process.pid === process.pid) return new Copy(directory);
    const release = await tryLock(directory);
    if (release) return new Copy(directory, release);
  }
}

/** Those of every project that are not in use. */
export function idleCopies(env: Environment): string[] {
  const folder = cacheFolder(env, 'copies');
  const names = unlessMissing(() => readdirSync(folder)) ?? [];
  return names.map((name) => path.join(folder, name)).filter((directory) => !holderOf(directory));
}

export async function removeCopy(directory: string): Promise<void> {
  if (!(await tryLock(directory))) return;
  // The lock goes last, so that no validation starts in half a copy.
  for (const name of readdirSync(directory)) if (name !== 'locks') await remove(path.join(directory, name));
  await remove(directory);
}

/** Gives the function that releases it, unless another process has it. */
async function tryLock(directory: string): Promise<(() => void) | undefined> {
  if (holderOf(directory)) return undefined;
  const release = await lockRun(directory, ownTag()).catch((error: unknown) => {
    if (!(error instanceof Abort)) throw error;
  });
  if (!release) return undefined;
  const locks = path.join(directory, 'locks');
  const claims = readdirSync(locks).filter((name) => name.endsWith('.json'));
  const newestFirst = claims.toSorted((a, b) => parseInt(b) - parseInt(a));
  for (const name of newestFirst.slice(KEPT_CLAIMS)) rmSync(path.join(locks, name));
  return release;
}
