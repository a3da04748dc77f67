import * as fs from 'node:fs';
import path from 'node:path';
import { bestEffort } from '../../system/errors.js';
import { isInside } from '../../system/scratch.js';
import type { Checkout } from './checkout.js';
import type { Copy } from './copy.js';

/** Installers write the project's absolute path into launchers, and into Python's editable installs. */
const NAMES_THE_PROJECT = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$/;
const MAX_LAUNCHER_BYTES = 1024 * 1024;
const MAX_LOCK_BYTES = 1024;
const PROCESS_ID = /^(\d+)\r?(?:\n|$)|"pid"\s*:\s*(\d+)/;

/** Copies one of the checkout's entries, so that nothing done to it reaches the original. Says whether it did. */
export function copyEntry(copy: Copy, checkout: Checkout, file: string): boolean {
  const { kind, size, role } = checkout.entries.get(file)!;
  const target = copy.pathOf(file);
  const isIgnored = !checkout.shipped.has(file);
  const mayBeLock = kind === 'file' && isIgnored && role !== 'installed' && size <= MAX_LOCK_BYTES;
  if (kind === 'other' || (mayBeLock && namesLiveProcess(file))) return false;
  fs.mkdirSync(kind === 'folder' ? target : path.dirname(target), { recursive: true });
  try {
    if (kind === 'link') fs.symlinkSync(linkInCopy(copy, checkout, file), target);
    if (kind !== 'file') return true;
    const { atime, mtime } = fs.statSync(file);
    fs.copyFileSync(file, target, fs.constants.COPYFILE_FICLONE);
    if (isIgnored && size <= MAX_LAUNCHER_BYTES && NAMES_THE_PROJECT.test(file)) relocate(copy, checkout.root, target);
    // Build tools compare these times.
    fs.utimesSync(target, atime, mtime);
    return true;
  } catch (error) {
    // The developer's server may have just removed it, and a container's data may not be ours to read.
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || (code === 'EACCES' && isIgnored)) return false;
    throw error;
  }
}

/** A link leads to the copy of its target. Only one to something that is not copied leads out. */
function linkInCopy(copy: Copy, { root, entries }: Checkout, link: string): string {
  const text = fs.readlinkSync(link);
  const named = path.resolve(path.dirname(link), text);
  if (!path.isAbsolute(text) && entries.has(named)) return text;
  const real = bestEffort(() => fs.realpathSync(link)) ?? named;
  return entries.has(real) || isInside(root, real) ? copy.pathOf(real) : named;
}

function relocate(copy: Copy, root: string, file: string): void {
  const text = fs.readFileSync(file, 'utf8');
  if (!text.includes(root) || text.includes('\0')) return;
  const { mode } = fs.statSync(file);
  fs.rmSync(file);
  fs.writeFileSync(file, copy.relocate(text, root), { mode });
}

/** The lock of the developer's own server would keep ours from starting. */
function namesLiveProcess(file: string): boolean {
  const [, alone, inJson] = PROCESS_ID.exec(bestEffort(() => fs.readFileSync(file, 'utf8')) ?? '') ?? [];
  const pid = Number(alone ?? inJson);
  return pid > 1 && bestEffort(() => process.kill(pid, 0)) === true;
}
