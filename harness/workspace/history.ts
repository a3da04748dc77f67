import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Change } from '../spec/changes.js';
import { remove } from '../system/scratch.js';
import { createRepository, gitIn, joinPaths, splitPaths, type Git } from './git.js';
import { listWithOwnIndex, NEVER_SHIPPED } from './shipped-files.js';

const BRANCH = 'refs/heads/main';
export const SEED_TAG = 'refs/tags/seed';

/** Holds the latest commit that was made only to be checked out. */
const VARIANT = 'refs/heads/variant';

/** A file as another commit has it, or lacks it, or with a given text. */
export type Replacement = { file: string; from: string } | { file: string; text: string };

/** The event log names commits, so they are on disk before it does. */
const SYNCED = ['core.fsync=committed', 'core.fsyncMethod=batch'];

/** The run's commits. They live outside the workspace, so nothing that the agent does with git can reach them. */
export class History {
  /** Needs no workspace, which is set aside while a fresh checkout is checked. */
  readonly #git: Git;
  readonly #gitInWorkspace: Git;

  constructor(
    readonly gitDir: string,
    private readonly workspace: string,
  ) {
    this.#git = gitIn(gitDir, gitDir, SYNCED);
    this.#gitInWorkspace = gitIn(workspace, gitDir, SYNCED);
  }

  /** Starts the history afresh, with a commit that has no parent. */
  async begin(files: string[], message: string): Promise<string> {
    await remove(this.gitDir);
    await createRepository(this.gitDir);
    const commit = await this.#commitTree(await this.#writeTree(files), message, []);
    await this.#git(['update-ref', SEED_TAG, commit]);
    return commit;
  }

  /** After a crash, drops git's locks and any commit that the event log does not know. */
  async recover(head: string): Promise<void> {
    for (const file of ['index', 'HEAD', BRANCH, VARIANT]) await remove(path.join(this.gitDir, `${file}.lock`));
    await this.#git(['update-ref', BRANCH, head]);
  }

  /** What would ship now: all that is not ignored, and the seed's own files even if they are. */
  async shippedFiles(): Promise<string[]> {
    // Whatever rewrites the index must see the workspace, or git misses an edit made in the second of the last write.
    await this.#gitInWorkspace(['read-tree', '--reset', SEED_TAG]);
    return listWithOwnIndex(this.#gitInWorkspace, this.workspace);
  }

  /** By the disk's clock, to compare with the times of files. */
  begunAt(): number {
    return statSync(path.join(this.gitDir, 'HEAD')).mtimeMs;
  }

  /** Writes a tree of the shipped files that `select` returns. Those in `asSeeded` are as the seed has them, if it does. */
  async snapshot(select: (shipped: string[]) => { files: string[]; asSeeded?: string[] }): Promise<string> {
    const { files, asSeeded } = select(await this.shippedFiles());
    return this.#writeTree(files, asSeeded);
  }

  async #writeTree(files: string[], asSeeded: string[] = []): Promise<string> {
    const kept = new Set([...files, ...asSeeded]);
    const dropped = splitPaths(await this.#git(['ls-files', '-z'])).filter((file) => !kept.has(file));
    await this.#gitInWorkspace(['update-index', '--force-remove', '-z', '--stdin'], joinPaths(dropped));
    await this.#gitInWorkspace(['update-index', '--add', '--replace', '-z', '--stdin'], joinPaths(files));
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

  /** Returns undefined if the commit has no such file. */
  textAt(commit: string, file: string): Promise<string | undefined> {
    return this.#git(['cat-file', 'blob', `${commit}:${file}`]).catch(() => undefined);
  }

  async restore(commit: string, files: string[]): Promise<void> {
    await this.#git(['read-tree', commit]);
    await this.#gitInWorkspace(['checkout-index', '--force', '-z', '--stdin'], joinPaths(files));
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
    await this.#git(['read-tree', commit]);
    await this.#git(['update-index', '-z', '--index-info'], joinPaths(entries));
    const tree = (await this.#git(['write-tree'])).trim();
    return (await this.#git(['commit-tree', tree, '-p', commit], 'Variant for a check')).trim();
  }

  /** The difference between two commits, as a patch. */
  patch(from: string, to: string): Promise<string> {
    return this.#git(['diff-tree', '-r', '--patch', '--no-renames', from, to]);
  }

  /** Gives a folder a throwaway `.git` with a copy of the history up to `head`, in place of whatever it had. */
  async copyGitInto(folder: string, head?: string): Promise<void> {
    if (head) await this.#git(['update-ref', VARIANT, head]);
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
      `${head ? VARIANT : BRANCH}:${BRANCH}`,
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
