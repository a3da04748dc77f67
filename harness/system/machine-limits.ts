import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { infrastructure, type Abort } from './abort.js';
import { bestEffort } from './errors.js';
import { execSync } from './exec.js';

const MB = 1024 * 1024;
/** A program that ran out of room often removes what it wrote, so some may be free again. */
const LITTLE_BYTES = 1024 * MB;
const LITTLE_INODES = 50_000;
/** With this many, a program that runs out of them has a leak of its own. */
const ENOUGH_FILE_HANDLES = 10_000;

const NO_SPACE = /\bENOSPC\b|no space left on device|disk is full/i;
const OVER_QUOTA = /disk quota exceeded/i;
/** In Node's exact words, since the watchers are free again by the time that we could try one. */
const NO_WATCHERS = /(ENOSPC: System limit for number of file watchers reached|EMFILE: too many open files), watch\b/;
const NO_HANDLES = /\bE[MN]FILE\b|too many open files/i;

/**
 * The abort for a failure that this machine's limits explain. An app's own test may print these errors too, so the
 * machine must confirm what the output says.
 */
export function machineLimitIn(output: string, folders: string[]): Abort | undefined {
  const abort = (cause: string, remedy: string, sign: RegExp): Abort => {
    const line = output.split('\n').find((each) => sign.test(each));
    return infrastructure(cause, `${remedy}, then go on with --continue.`, line?.slice(0, 500));
  };
  if (NO_WATCHERS.test(output)) {
    const remedy = 'Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances';
    return abort('This machine has run out of file watchers.', remedy, NO_WATCHERS);
  }
  if (OVER_QUOTA.test(output) && folders.some(isOverQuota))
    return abort('Your disk quota is used up.', 'Free some space', OVER_QUOTA);
  for (const folder of folders) {
    const { bavail = Infinity, bsize = 1, files, ffree = 0 } = bestEffort(() => statfsSync(folder)) ?? {};
    const [bytes, inodes] = [bavail * bsize, files ? ffree : Infinity];
    const isLow = NO_SPACE.test(output) && (bytes < LITTLE_BYTES || inodes < LITTLE_INODES);
    // The first folder is the one being written. Another may be a read-only disk, which has no room either.
    if (!isLow && (folder !== folders[0] || (bytes > 0 && inodes > 0))) continue;
    const free = inodes < LITTLE_INODES && bytes >= LITTLE_BYTES ? `${inodes} inodes` : `${Math.floor(bytes / MB)} MB`;
    return abort(`The disk of ${folder} is full: it has ${free} free.`, 'Free some space', NO_SPACE);
  }
  if (!NO_HANDLES.test(output)) return undefined;
  const limit = Number(execSync(['/bin/sh', '-c', 'ulimit -n']).stdout);
  if (!(limit < ENOUGH_FILE_HANDLES) && !/ENFILE: file table overflow|: Too many open files in system/.test(output))
    return undefined;
  return abort(`There are too few file handles: a process may open ${limit}.`, 'Raise `ulimit -n`', NO_HANDLES);
}

function isOverQuota(folder: string): boolean {
  const probe = path.join(folder, `.harness-probe-${process.pid}`);
  try {
    writeFileSync(probe, Buffer.alloc(16 * MB, 1));
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).errno === -constants.errno.EDQUOT;
  } finally {
    bestEffort(() => rmSync(probe));
  }
}
