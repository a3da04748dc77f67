import { readdirSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { HARNESS_PATHS } from '../model/workspace-layout.js';
import { DigestCache } from '../system/disk.js';
import { bestEffort } from '../system/errors.js';
import { shippedFiles } from './shipped-files.js';

const NEVER_WATCHED = ['.git', 'node_modules', ...HARNESS_PATHS];

/**
 * Watches the files of a folder that git would commit. A recursive watch would also take in every package and build
 * output, so each folder has a watch of its own.
 */
export class WorkspaceWatcher {
  readonly #digests = new DigestCache();
  #files = new Map<string, string>();
  #watches = new Map<string, FSWatcher>();
  #isClosed = false;

  /** `onEvent` says only that something may have changed. */
  constructor(
    private readonly folder: string,
    private readonly onEvent: () => void,
  ) {}

  /** The files whose content differs from that at the last call, deleted ones included. */
  async changes(): Promise<string[]> {
    const files = await shippedFiles(this.folder).catch(() => []);
    // Watched before they are read, so that no write falls between the two.
    this.#watchFoldersOf(files);
    const before = this.#files;
    this.#files = new Map(files.map((file) => [file, this.#digests.of(path.join(this.folder, file))]));
    const all = new Set([...before.keys(), ...files]);
    return [...all].filter((file) => before.get(file) !== this.#files.get(file));
  }

  close(): void {
    this.#isClosed = true;
    for (const each of this.#watches.values()) each.close();
  }

  #watchFoldersOf(files: string[]): void {
    if (this.#isClosed) return;
    const inUse = new Set(files);
    for (const file of inUse) inUse.add(path.dirname(file));
    const stale = this.#watches;
    this.#watches = new Map();
    const folders = ['.'];
    for (const folder of folders) {
      const target = path.join(this.folder, folder);
      const started = bestEffort(() => watch(target, this.onEvent).on('error', this.onEvent));
      if (started) this.#watches.set(folder, started);
      const entries = bestEffort(() => readdirSync(target, { withFileTypes: true })) ?? [];
      const subfolders = entries.filter((entry) => entry.isDirectory());
      // A folder with files, none of which would be committed, is an ignored one.
      if (folder !== '.' && !inUse.has(folder) && subfolders.length < entries.length) continue;
      folders.push(...subfolders.flatMap(({ name }) => (NEVER_WATCHED.includes(name) ? [] : path.join(folder, name))));
    }
    for (const each of stale.values()) each.close();
  }
}
