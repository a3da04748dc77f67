import { statSync } from 'node:fs';
import { utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Change } from '../spec/changes.js';
import { remove, withScratch } from '../system/scratch.js';
import { alternatesFile, checkOut, checkOutFiles, type KnownCheckout } from './checkout.js';
import { createRepository, gitIn, joinPaths, splitPaths, type Git } from './git.js';
import { keepTags } from './project-tags.js';
import { compareWithIndex, listWithOwnIndex, PLACEHOLDER, type Comparison, type Listing } from './shipped-files.js';
import { makeThrowawayGit } from './throwaway-git.js';

const BRANCH = 'refs/heads/main';
export const SEED_TAG = 'refs/tags/seed';

/** The files for a commit. Those that `isAsSeeded` accepts are as the seed has them, if it does. */
interface Selection {
  files: string[];
  isAsSeeded?: (file: string) => boolean;
}

/** A file as another commit has it, or lacks it, or with a given text. */
export type Replacement = { file: string; from: string } | { file: string; text: string };

/** The event log names commits, so they are on disk before it does. */
const SYNCED = ['core.fsync=committed', 'core.fsyncMethod=batch'];

/**
 * The run's commits. They live outside the workspace, so nothing that the agent does with git can reach them. The index
 * is for the workspace alone: it remembers which files are unchanged, and any other use would make it forget.
 */
export class History {
  /** Needs no workspace, which is set aside while a fresh checkout is checked. */
  readonly #git: Git;
  readonly #gitInWorkspace: Git;
  readonly #files = new Map<string, string[]>();
  #isIndexAtSeed = false;

  constructor(
    readonly gitDir: string,
    private readonly workspace: string,
  ) {
    this.#git = gitIn(gitDir, gitDir, SYNCED);
    this.#gitInWorkspace = gitIn(workspace, gitDir, SYNCED);
  }

  /** Starts the history afresh, with a commit that has no parent. */
  async begin(files: string[], message: string, checkout?: KnownCheckout): Promise<string> {
    await remove(this.gitDir);
    await createRepository(this.gitDir);
    if (checkout) {
      const index = path.join(this.gitDir, 'index');
      await writeFile(alternatesFile(this.gitDir), `${checkout.objects}\n`);
      await writeFile(index, checkout.index);
      await utimes(index, checkout.indexWrittenAt, checkout.indexWrittenAt);
    }
    const tree = await this.#writeTree(await compareWithIndex(this.#gitInWorkspace), { files });
    const commit = await this.#commitTree(tree, message, []);
    await this.#git(['update-ref', SEED_TAG, commit]);
    await Promise.all([
      // One pack takes the seed's objects and no others. From here on, the project may prune whatever it likes.
      this.#git(['repack', '-a', '-d', '-n', '--quiet', '--window=0', '--no-write-bitmap-index']),
      // Until the index is written again, each comparison reads all files from the checkout's last second.
      this.#gitInWorkspace(['update-index', '--force-write-index']),
    ]);
    await remove(alternatesFile(this.gitDir));
    this.#isIndexAtSeed = true;
    return commit;
  }

  /** Keeps the tags that lead to `head` in the repository from which the first commit's files came. */
  keepTagsOf(project: Git, head: string): Promise<void> {
    return keepTags(project, head, this.#git, SEED_TAG);
  }

  /** After a crash, drops git's locks and any commit that the event log does not know. */
  async recover(head: string): Promise<void> {
    for (const file of ['index', 'HEAD', BRANCH]) await remove(path.join(this.gitDir, `${file}.lock`));
    await this.#git(['update-ref', BRANCH, head]);
  }

  /** What would ship now: all that is not ignored, and the seed's own files even if they are. */
  async shippedFiles(): Promise<Listing & Comparison> {
    // Whatever rewrites the index must see the workspace, or git misses an edit made in the second of the last write.
    if (!this.#isIndexAtSeed) await this.#gitInWorkspace(['read-tree', '--reset', SEED_TAG]);
    this.#isIndexAtSeed = true;
    return listWithOwnIndex(this.#gitInWorkspace, this.workspace);
  }

  /** By the disk's clock, to compare with the times of files. */
  begunAt(): number {
    return statSync(path.join(this.gitDir, 'HEAD')).mtimeMs;
  }

  /** Writes a tree of the shipped files that `select` returns. */
  async snapshot(select: (shipped: Listing) => Selection): Promise<string> {
    const shipped = await this.shippedFiles();
    return this.#writeTree(shipped, select(shipped));
  }

  async #writeTree({ indexed, touched }: Comparison, { files, isAsSeeded }: Selection): Promise<string> {
    const unwritten = new Set(files);
    const dropped: string[] = [];
    for (const file of indexed) {
      const isKept = unwritten.has(file) || (isAsSeeded?.(file) && !file.endsWith(PLACEHOLDER));
      if (!isKept) dropped.push(file);
      else if (!touched.has(file)) unwritten.delete(file);
    }
    const update = async (options: string[], paths: string[]): Promise<unknown> =>
      paths.length > 0 && this.#gitInWorkspace(['update-index', ...options, '-z', '--stdin'], joinPaths(paths));
    if (dropped.length + unwritten.size > 0) this.#isIndexAtSeed = false;
    await update(['--force-remove'], dropped);
    await update(['--add', '--replace'], [...unwritten]);
    return (await this.#gitInWorkspace(['write-tree'])).trim();
  }

  async commit(tree: string, message: string): Promise<string> {
    return this.#commitTree(tree, message, ['-p', BRANCH]);
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.#git(['rev-parse', `${commit}^{tree}`])).trim();
  }

  /** `commit` is an id, never a name that could move. */
  async filesOf(commit: string): Promise<string[]> {
    if (!this.#files.has(commit))
      this.#files.set(commit, splitPaths(await this.#git(['ls-tree', '-r', '-z', '--name-only', commit])));
    return this.#files.get(commit)!.slice();
  }

  async changes(from: string, to: string): Promise<Change[]> {
    const output = await this.#git(['diff-tree', '-r', '-z', '--no-renames', '--name-status', from, to]);
    return [...output.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, file = '']) => ({
      file,
      kind: status === 'A' ? 'added' : status === 'D' ? 'deleted' : 'changed',
    }));
  }

  /** Returns undefined if the commit has no such file. */
  textAt(commit: string, file: string): Promise<string | undefined> {
    return this.#git(['cat-file', 'blob', `${commit}:${file}`]).catch(() => undefined);
  }

  async restore(commit: string, files: string[]): Promise<void> {
    if (files.length > 0) await checkOutFiles(this.gitDir, commit, this.workspace, files);
  }

  /** A commit on top of `commit` with some files replaced. It is on no branch of the run. */
  async variantOf(commit: string, replacements: Replacement[]): Promise<string> {
    const listings = new Map<string, Map<string, string>>();
    for (const source of new Set(replacements.map((each) => ('from' in each ? each.from : commit)))) {
      const entries = splitPaths(await this.#git(['ls-tree', '-r', '-z', source]));
      listings.set(source, new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry])));
    }
    const entries: string[] = [];
    for (const each of replacements) {
      const listed = listings.get('from' in each ? each.from : commit)!.get(each.file);
      const blob = 'text' in each && (await this.#git(['hash-object', '-w', '--stdin'], each.text)).trim();
      const removal = `0 ${'0'.repeat(commit.length)}\t${each.file}`;
      entries.push(blob ? `${listed?.slice(0, 6) ?? '100644'} ${blob}\t${each.file}` : (listed ?? removal));
    }
    const tree = await withScratch('index', async (scratch) => {
      const git = gitIn(this.gitDir, this.gitDir, SYNCED, path.join(scratch, 'index'));
      await git(['read-tree', commit]);
      await git(['update-index', '-z', '--index-info'], joinPaths(entries));
      return (await git(['write-tree'])).trim();
    });
    return (await this.#git(['commit-tree', tree, '-p', commit], 'Variant for a check')).trim();
  }

  /** The difference between two commits, as a patch. */
  patch(from: string, to: string): Promise<string> {
    return this.#git(['diff-tree', '-r', '--patch', '--no-renames', from, to]);
  }

  /** Gives a folder a throwaway `.git` with a copy of the history up to `head`, in place of whatever it had. */
  async copyGitInto(folder: string, head?: string): Promise<void> {
    await makeThrowawayGit(folder, this.gitDir, head ?? (await this.#head()), 'copied');
  }

  /** A run that has stopped needs no second copy of the objects in its workspace. */
  async shareGitWithWorkspace(): Promise<void> {
    await makeThrowawayGit(this.workspace, this.gitDir, await this.#head(), 'borrowed');
  }

  /** Writes a commit's files, and nothing else, into an empty folder. */
  async export(commit: string, folder: string): Promise<void> {
    await withScratch('index', (scratch) => checkOut(this.gitDir, commit, folder, path.join(scratch, 'index')));
  }

  async #head(): Promise<string> {
    return (await this.#git(['rev-parse', BRANCH])).trim();
  }

  async #commitTree(tree: string, message: string, parents: string[]): Promise<string> {
    const commit = (await this.#git(['commit-tree', tree, ...parents], message)).trim();
    await this.#git(['update-ref', BRANCH, commit]);
    return commit;
  }
}
