import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { unlessGone } from './process-tree.js';

export interface DiskEntry {
  kind: 'file' | 'folder' | 'link' | 'other';
  size: number;
  mode: number;
  changedAt: number;
  /** Differs after any write. It holds the time of the last change of status, which a program cannot set back. */
  stamp: string;
}

/** All that is under a folder, by relative path and in a fixed order. Links are not followed. */
export type Disk = Map<string, DiskEntry>;

export function readDisk(root: string, isLeftOut: (file: string) => boolean = () => false): Disk {
  const disk: Disk = new Map();
  const walk = (prefix: string): void => {
    for (const name of unlessGone(() => readdirSync(`${root}/${prefix}`).toSorted()) ?? []) {
      const file = prefix + name;
      const stats = isLeftOut(file) ? undefined : unlessGone(() => lstatSync(`${root}/${file}`));
      if (stats) disk.set(file, entryOf(`${root}/${file}`, stats));
      if (stats?.isDirectory()) walk(`${file}/`);
    }
  };
  walk('');
  return disk;
}

function entryOf(target: string, stats: Stats): DiskEntry {
  const { size, mode, ctimeMs: changedAt } = stats;
  if (stats.isDirectory()) return { kind: 'folder', size, mode, changedAt, stamp: 'folder' };
  if (stats.isSymbolicLink())
    return { kind: 'link', size, mode, changedAt, stamp: `link ${unlessGone(() => readlinkSync(target))}` };
  return { kind: stats.isFile() ? 'file' : 'other', size, mode, changedAt, stamp: `${stats.ino} ${size} ${changedAt}` };
}
