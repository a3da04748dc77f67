import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { entryOf, walk } from '../../system/disk.js';
import { bestEffort, readJson } from '../../system/errors.js';
import { remove } from '../../system/scratch.js';
import { isInstalled } from '../../tiers/workspace-disk.js';
import { copyRepository } from '../../workspace/copy-repository.js';
import { shippedIn, stateOf, type Checkout } from './checkout.js';
import { copyEntry } from './copy-entry.js';
import type { Copy } from './copy.js';

/** For each of the user's paths: its stamp, and that of its copy, when it was brought over. */
const recordSchema = z.object({ state: z.string(), files: z.array(z.tuple([z.string(), z.string(), z.string()])) });

export interface UpdateOptions {
  workspace: string;
  /** Trust nothing that the copy holds. */
  isFromScratch: boolean;
  /** A server still runs in the copy, and needs what it has written. */
  isServed: boolean;
}

/**
 * Brings over what has changed. What the checks installed in the copy stays. What else they wrote stays only until the
 * source changes, so that no old build or row can pass for the new code's.
 */
export async function updateCopy(copy: Copy, checkout: Checkout, options: UpdateOptions): Promise<void> {
  const recordFile = path.join(copy.directory, 'record.json');
  const record = options.isFromScratch ? undefined : readJson(recordFile, recordSchema);
  // An update that is cut short leaves no record, so the next one starts anew.
  rmSync(recordFile, { force: true });
  if (!record) await remove(copy.prefix);
  mkdirSync(copy.prefix, { recursive: true });

  const state = stateOf(checkout);
  const isReset = state !== record?.state && !options.isServed;
  const known = new Map(record?.files.map(([file, theirs, ours]) => [file, { theirs, ours }]));
  const stampInCopy = (file: string): string | undefined => bestEffort(() => entryOf(copy.pathOf(file)).stamp);
  const clear = clearerOf(copy);
  const isWanted = (file: string): boolean => (checkout.entries.get(file)?.role ?? 'settings') !== 'settings';
  for (const file of known.keys()) if (!isWanted(file)) await clear(file);

  const files: [string, string, string][] = [];
  for (const [file, entry] of checkout.entries) {
    if (!isWanted(file)) continue;
    const { theirs, ours = '' } = known.get(file) ?? {};
    const isUntouched = (): boolean => stampInCopy(file) === (ours || undefined);
    const mayDiffer = entry.role === 'installed' || (entry.role === 'output' && !isReset);
    const isServers = options.isServed && entry.role === 'output' && !isUntouched();
    if (isServers || (theirs === entry.stamp && (mayDiffer || isUntouched()))) {
      files.push([file, theirs ?? '', ours]);
      continue;
    }
    if (entry.kind !== 'folder' || stampInCopy(file) !== entry.stamp) {
      await clear(file);
      if (!copyEntry(copy, checkout, file)) continue;
    }
    files.push([file, entry.stamp, stampInCopy(file) ?? '']);
  }

  for (const dotGit of checkout.repositories) {
    await clear(dotGit);
    await copyRepository(path.dirname(dotGit), copy.pathOf(dotGit));
  }
  if (record) {
    const wouldShip = await shippedIn([checkout.root, options.workspace].map((folder) => copy.pathOf(folder)));
    const written = [...wouldShip].map((file) => file.slice(copy.prefix.length));
    for (const file of [...written, ...(isReset ? writtenByChecks(copy, checkout) : [])])
      if (!isWanted(file)) await clear(file);
  }
  writeFileAtomic.sync(recordFile, JSON.stringify({ state, files }), { fsync: false });
}

/** The topmost paths in the copy that the user lacks, but for installed packages. */
function writtenByChecks(copy: Copy, { root, entries }: Checkout): string[] {
  const found = walk(copy.pathOf(root), (below, { name }) => {
    if (name === '.git' || isInstalled(below)) return 'skip';
    return entries.has(path.join(root, below)) ? 'enter' : 'list';
  });
  return found.map((below) => path.join(root, below));
}

/** Gives a function that makes room for a path. The checks may have left a link above it, which could lead anywhere. */
function clearerOf(copy: Copy): (file: string) => Promise<void> {
  const realFolders = new Set(['/']);
  const isRealFolder = (folder: string): boolean => {
    if (realFolders.has(folder)) return true;
    if (!isRealFolder(path.dirname(folder))) return false;
    const stats = lstatSync(copy.pathOf(folder), { throwIfNoEntry: false });
    if (stats?.isDirectory()) realFolders.add(folder);
    else if (stats) rmSync(copy.pathOf(folder));
    return realFolders.has(folder);
  };
  return async (file) => {
    realFolders.delete(file);
    const target = copy.pathOf(file);
    if (isRealFolder(path.dirname(file)) && bestEffort(() => lstatSync(target))) await remove(target);
  };
}
