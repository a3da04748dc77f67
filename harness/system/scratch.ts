import { mkdtempSync, realpathSync } from 'node:fs';
import { readdir, rm, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ownTag } from './environment.js';
import { bestEffort } from './errors.js';

/** A socket's path has at most 104 bytes on macOS. Our folders take 33 of them, and Chromium's socket 46. */
const MAX_BYTES_FOR_SOCKETS = 24;
const SHORT_FOLDER = '/tmp';

let usersFolder: string | undefined;

export function temporaryFolder(): string {
  return usersFolder ?? tmpdir();
}

/** Libraries, such as Playwright, leave temporary files when they are cut short. From now on those can be found too. */
export function keepLibraryScratch(): void {
  if (usersFolder) return;
  usersFolder = tmpdir();
  process.env.TMPDIR = makeSocketScratch('lib');
}

const prefixOf = (tag = ''): string => `harness-${tag.slice(0, 8)}-`;

/** The start of a temporary path. It has this process's tag, so that it can be found if we die. */
export function scratchPrefix(purpose: string, folder = temporaryFolder()): string {
  return path.join(folder, `${prefixOf(ownTag())}${purpose}-`);
}

export function makeScratch(purpose: string): string {
  return realpathSync(mkdtempSync(scratchPrefix(purpose)));
}

/** The user's temporary folder, unless its path leaves no room for a socket's, as on macOS. */
export function socketsFolder(): string {
  const folder = temporaryFolder();
  return Buffer.byteLength(bestEffort(() => realpathSync(folder)) ?? folder) > MAX_BYTES_FOR_SOCKETS
    ? SHORT_FOLDER
    : folder;
}

/** For a folder in which a program may listen on a socket. */
export function makeSocketScratch(purpose: string): string {
  return bestEffort(() => realpathSync(mkdtempSync(scratchPrefix(purpose, socketsFolder())))) ?? makeScratch(purpose);
}

export async function removeScratchOf(tag: string): Promise<void> {
  for (const folder of new Set([temporaryFolder(), socketsFolder()])) {
    const names = (await readdir(folder)).filter((name) => name.startsWith(prefixOf(tag)));
    await Promise.allSettled(names.map((name) => remove(path.join(folder, name))));
  }
}

/** Provides a private folder outside the project, and removes it afterwards. */
export async function withScratch<Result>(
  purpose: string,
  use: (folder: string) => Promise<Result>,
  make: (purpose: string) => string = makeScratch,
): Promise<Result> {
  const folder = make(purpose);
  try {
    return await use(folder);
  } finally {
    // What cannot be removed must not cost the result.
    await remove(folder).catch(() => {});
  }
}

export async function remove(target: string): Promise<void> {
  const attempt = (): Promise<void> => rm(target, { recursive: true, force: true, maxRetries: 3 });
  await attempt().catch(async () => {
    // Some tools, such as Go, make their folders read-only. The import is late, since every suite loads this module.
    (await import('./exec.js')).execSync(['chmod', '-R', 'u+rwX', target]);
    return attempt();
  });
}

/** For a folder that may hold many files, which `rm` removes several times as fast as Node does. */
export async function removeQuickly(folder: string): Promise<void> {
  const { spawnDetached } = await import('./exec.js');
  await spawnDetached(['rm', '-rf', '--', folder], { env: process.env, stdio: ['ignore', 'ignore', 'ignore'] });
  await remove(folder);
}

/** Git knows no empty folder, so one that only held the file goes with it. */
export async function removeWithEmptyParents(root: string, file: string): Promise<void> {
  await remove(file);
  for (let folder = path.dirname(file); folder !== root && isInside(root, folder); folder = path.dirname(folder)) {
    await rmdir(folder).catch(() => {});
  }
}

export function isInside(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}
