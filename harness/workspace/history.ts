import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Change } from '../spec/changes.js';
import { remove } from '../system/scratch.js';
import { createRepository, gitIn, joinPaths, splitPaths, type Git } from './git.js';
import { listWithOwnIndex, NEVER_SHIPPED } from './shipped-files.js';

const BRANCH = 'refs/heads/main';
export const SEED_TAG = 'refs/tags/seed';

/** The event log names commits, so they are on disk before it does. */
const SYNCED = ['core.fsync=committed', 'core.fsyncMethod=batch'];

/** The run's commits. They live outside the workspace, so nothing that the agent does with git can reach them. */
export class History {
  readonly #git: Git;

  constructor(
    private readonly gitDir: string,
    private readonly workspace: string,
  ) {
    this.#git = gitIn(workspace, gitDir, SYNCED);
  }

  /** Starts the history afresh, with a commit that has no parent. */
  async begin(files: string[], message: string): Promise<string> {
    await remove(this.gitDir);
    await createRepository(this.gitDir);
    const commit = await this.#commitTree(await this.writeTree(files), message, []);
    await this.#git(['update-ref', SEED_TAG, commit]);
    return commit;
  }

  /** After a crash, drops git's locks and any commit that the event log does not know. */
  async recover(head: string): Promise<void> {
    for (const file of ['index', 'HEAD', BRANCH]) await remove(path.join(this.gitDir, `${file}.lock`));
    await this.#git(['update-ref', BRANCH, head]);
  }

  /** What would ship now: all that is not ignored, and the seed's own files even if they are. */
  async shippedFiles(): Promise<string[]> {
    await this.#git(['read-tree', '--reset', SEED_TAG]);
    return listWithOwnIndex(this.#git, this.workspace);
  }

  /** By the disk's clock, to compare with the times of files. */
  begunAt(): number {
    return statSync(path.join(this.gitDir, 'HEAD')).mtimeMs;
  }

  /** After `shippedFiles`, those in `asSeeded` are as the seed has them, if it does. */
  async writeTree(files: string[], asSeeded: string[] = []): Promise<string> {
    const kept = new Set([...files, ...asSeeded]);
    const dropped = splitPaths(await this.#git(['ls-files', '-z'])).filter((file) => !kept.has(file));
    await this.#git(['update-index', '--force-remove', '-z', '--stdin'], joinPaths(dropped));
    await this.#git(['update-index', '--add', '--replace', '-z', '--stdin'], joinPaths(files));
    return (await this.#git(['write-tree'])).trim();
  }

  async commit(tree: string, message: string): Promise<string> {
    return this.#commitTree(tree, message, ['-p', BRANCH]);
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.#git(['rev-parse', `${commit}^{tree}`])).trim();
  }

  async filesOf(commit: string): Promise<string[]> {
    return splitPaths(await this.#git(['ls-tree', '-r', '-z', '--name-only', commit]));
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const output = await this.#git(['diff-tree', '-r', '-z', '--no-renames', '--name-status', from, to]);
    return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, file = '']) => ({
      file,
      kind: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'changed',
    }));
  }

  /** Nothing comes back if the commit has no such file. */
  textAt(commit: string, file: string): Promise<string | undefined> {
    return this.#git(['cat-file', 'blob', `${commit}:${file}`]).catch(() => undefined);
  }

  async restore(commit: string, files: string[]): Promise<void> {
    await this.#git(['read-tree', commit]);
    await this.#git(['checkout-index', '--force', '-z', '--stdin'], joinPaths(files));
  }

  /** Gives a folder a throwaway `.git` with a copy of the history, in place of whatever it had. */
  async lendTo(folder: string): Promise<void> {
    const gitDir = path.join(folder, '.git');
    const git = gitIn(folder);
    await remove(gitDir);
    await git(['init', '--quiet', '--template=', '--initial-branch=main', '.']);
    await mkdir(path.join(gitDir, 'info'));
    await writeFile(path.join(gitDir, 'info', 'exclude'), `${NEVER_SHIPPED.join('\n')}\n`);
    await git([
      'fetch',
      '--quiet',
      '--keep',
      '--no-tags',
      '--no-write-fetch-head',
      '--update-head-ok',
      this.gitDir,
      `${BRANCH}:${BRANCH}`,
    ]);
    await git(['read-tree', BRANCH]);
  }

  /** Writes a commit's files, and nothing else, into an empty folder. */
  async export(commit: string, folder: string): Promise<void> {
    await checkOut(this.gitDir, commit, folder);
  }

  async #commitTree(tree: string, message: string, parents: string[]): Promise<string> {
    const commit = (await this.#git(['commit-tree', tree, ...parents], message)).trim();
    await this.#git(['update-ref', BRANCH, commit]);
    return commit;
  }
}

export async function checkOut(gitDir: string, commit: string, folder: string): Promise<void> {
  const git = gitIn(folder, gitDir);
  await git(['read-tree', commit]);
  await git(['checkout-index', '--all', '--force']);
}
