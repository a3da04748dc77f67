import { accessSync, constants, lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { bestEffort } from '../system/errors.js';

/** What a folder really has under the names that git lists. Each of its subfolders is read once. */
export class DiskEntries {
  readonly #names = new Map<string, Set<string>>();

  constructor(private readonly root: string) {}

  /** A link counts as a file. What lies behind a linked folder, or cannot be read, is not in the tree. */
  kindOf(entry: string): 'file' | 'folder' | undefined {
    // A disk that ignores case also finds a renamed file under its old name.
    if (!this.#namesIn(path.dirname(entry)).has(path.basename(entry).normalize())) return undefined;
    const target = path.join(this.root, entry);
    return bestEffort(() => {
      const stats = lstatSync(target);
      if (stats.isDirectory()) return 'folder';
      if (stats.isFile()) accessSync(target, constants.R_OK);
      return stats.isFile() || stats.isSymbolicLink() ? 'file' : undefined;
    });
  }

  /** Git on macOS composes accented letters, however the disk spells them. */
  #namesIn(folder: string): Set<string> {
    if (!this.#names.has(folder)) {
      const isReal = folder === '.' || this.kindOf(folder) === 'folder';
      const names = (isReal && bestEffort(() => readdirSync(path.join(this.root, folder)))) || [];
      this.#names.set(folder, new Set(names.map((name) => name.normalize())));
    }
    return this.#names.get(folder)!;
  }
}
