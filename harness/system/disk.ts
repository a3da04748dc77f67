import { lstatSync, readdirSync, readFileSync, readlinkSync, statSync, type Dirent, type Stats } from 'node:fs';
import { up as foldersUp } from 'empathic/walk';
import { bestEffort, unlessMissing } from './errors.js';
import { sha256 } from './sha256.js';

/**
 * The relative paths under a folder, each folder before its content, in a fixed order. Links are not followed. An app
 * may leave a folder that we cannot read, such as a database's, which counts as empty.
 */
export function walk(root: string, visit: (file: string, entry: Dirent) => 'skip' | 'list' | 'enter'): string[] {
  const under = (prefix: string): string[] =>
    (bestEffort(() => readdirSync(`${root}/${prefix}`, { withFileTypes: true })) ?? [])
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const file = prefix + entry.name;
        const action = visit(file, entry);
        return action === 'skip' ? [] : action === 'enter' && entry.isDirectory() ? [file, ...under(`${file}/`)] : file;
      });
  return under('');
}

/** The nearest first. */
export function foldersAbove(folder: string): string[] {
  return foldersUp(folder).slice(1);
}

/** Differs after any write. It holds the time of the last change of status, which a program cannot set back. */
export function stampOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}

/** The digest of a file's content, or the empty text for whatever cannot be read as a file. */
export function fileDigest(file: string): string {
  const digest = (): string => sha256(readFileSync(file));
  return bestEffort(() => (statSync(file).isFile() ? digest() : '')) ?? '';
}

/** Digests of mode and content. A file is read again only once its stamp has changed. */
export class DigestCache {
  readonly #known = new Map<string, { stamp: string; digest: string }>();

  of(file: string): string {
    const stats = unlessMissing(() => lstatSync(file));
    if (!stats) return '';
    const stamp = stampOf(stats);
    if (this.#known.get(file)?.stamp !== stamp) {
      const content = stats.isSymbolicLink() ? unlessMissing(() => readlinkSync(file)) : fileDigest(file);
      this.#known.set(file, { stamp, digest: `${stats.mode} ${content}` });
    }
    return this.#known.get(file)!.digest;
  }
}

export interface DiskEntry {
  kind: 'file' | 'folder' | 'link' | 'other';
  size: number;
  mode: number;
  changedAt: number;
  stamp: string;
}

/** All that is under a folder, by relative path. */
export type Disk = Map<string, DiskEntry>;

export function readDisk(root: string, isLeftOut: (file: string) => boolean = () => false): Disk {
  const disk: Disk = new Map();
  for (const file of walk(root, (each) => (isLeftOut(each) ? 'skip' : 'enter'))) {
    const entry = bestEffort(() => entryOf(`${root}/${file}`));
    if (entry) disk.set(file, entry);
  }
  return disk;
}

export function entryOf(target: string): DiskEntry {
  const stats = lstatSync(target);
  const { size, mode, ctimeMs: changedAt } = stats;
  if (stats.isDirectory()) return { kind: 'folder', size, mode, changedAt, stamp: 'folder' };
  if (stats.isSymbolicLink()) return { kind: 'link', size, mode, changedAt, stamp: `link ${readlinkSync(target)}` };
  return { kind: stats.isFile() ? 'file' : 'other', size, mode, changedAt, stamp: stampOf(stats) };
}
