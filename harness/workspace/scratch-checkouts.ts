import { lstatSync, renameSync } from 'node:fs';
import path from 'node:path';
import { walk } from '../system/disk.js';
import { makeScratch, remove, removeQuickly } from '../system/scratch.js';
import { checkOut } from './checkout.js';
import { gitIn } from './git.js';
import type { History } from './history.js';
import { listWithOwnIndex } from './shipped-files.js';

const [FOLDER, INDEX] = ['workspace', 'index'];

/**
 * Gives commits a folder outside the project, one at a time. Writing every file again is most of a check's time in a
 * large repository, so a folder is kept until `discard`, and the next commit only changes what differs.
 */
export class ScratchCheckouts {
  #kept: string | undefined;
  readonly #removals: Promise<void>[] = [];

  /** The folder has the commit's files and nothing else. Its path is new, so no cache outside it knows it. */
  async use<Result>(history: History, commit: string, work: (folder: string) => Promise<Result>): Promise<Result> {
    const scratch = makeScratch('clean-room');
    try {
      const write = (): Promise<unknown> =>
        checkOut(history.gitDir, commit, path.join(scratch, FOLDER), path.join(scratch, INDEX));
      await this.#moveKeptInto(scratch, await history.filesOf(commit))
        .then(write)
        .catch(async () => {
          // A command may have left the kept folder in any state, such as read-only.
          for (const name of [FOLDER, INDEX]) await remove(path.join(scratch, name));
          await write();
        });
      return await work(path.join(scratch, FOLDER));
    } finally {
      this.discard();
      this.#kept = scratch;
    }
  }

  /** The next checkout is written from nothing. The removal goes on in the background. */
  discard(): void {
    // What cannot be removed must not cost the result.
    if (this.#kept) this.#removals.push(removeQuickly(this.#kept).catch(() => {}));
    this.#kept = undefined;
  }

  async close(): Promise<void> {
    this.discard();
    await Promise.all(this.#removals.splice(0));
  }

  async #moveKeptInto(scratch: string, files: string[]): Promise<void> {
    if (!this.#kept) return;
    for (const name of [FOLDER, INDEX]) renameSync(path.join(this.#kept, name), path.join(scratch, name));
    if (!lstatSync(path.join(scratch, FOLDER)).isDirectory()) throw new Error('The kept folder was replaced.');
    await removeAllBut(files, path.join(scratch, FOLDER));
  }
}

/** The files of a checkout in use that differ from its commit, and are not ignored. */
export async function changedInCheckout(history: History, folder: string): Promise<string[]> {
  const git = gitIn(folder, history.gitDir, [], path.join(path.dirname(folder), INDEX));
  return [...(await listWithOwnIndex(git, folder)).touched];
}

/** `git clean` would leave a nested `.git`, a socket or a FIFO. */
async function removeAllBut(files: string[], root: string): Promise<void> {
  const wanted = new Set(files);
  const folders = new Set(files.map((file) => path.dirname(file)));
  for (const folder of folders) folders.add(path.dirname(folder));
  const others: string[] = [];
  walk(root, (file, entry) => {
    if ((entry.isDirectory() ? folders : wanted).has(file)) return 'enter';
    others.push(file);
    return 'skip';
  });
  for (const file of others) await remove(path.join(root, file));
}
