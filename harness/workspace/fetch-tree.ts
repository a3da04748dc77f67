import path from 'node:path';
import { infrastructure } from '../system/abort.js';
import { describeEnd, exitCodeOf, runProcess, type ProcessOptions, type ProcessResult } from '../system/process.js';
import { withScratch } from '../system/scratch.js';
import { checkOut, indexedFiles, type KnownCheckout, type TreeContents } from './checkout.js';
import type { Filled } from './fill.js';
import { createRepository, gitIn } from './git.js';

const FETCH_TIMEOUT_MS = 10 * 60_000;

export type ProcessHost = Pick<ProcessOptions, 'env' | 'log' | 'redactor' | 'sandbox' | 'signal'>;

export interface FetchedTree extends TreeContents {
  commit: string;
}

export interface Seeded extends Filled {
  repo: string;
  /** Both are null for a plain folder. */
  ref: string | null;
  commit: string | null;
  checkout?: KnownCheckout;
  /** What the project's checkout has changed since that commit. */
  uncommitted?: string[];
}

/** A repository's address without the user name or token in it. */
export function withoutCredentials(repo: string): string {
  return repo.replace(/^(https?:\/\/)[^/]*@/i, '$1');
}

/** Writes the files of one commit into a folder, with no git data. Returns undefined if the ref does not exist. */
export function fetchTree(
  repo: string,
  ref: string,
  folder: string,
  host: ProcessHost,
): Promise<FetchedTree | undefined> {
  host.redactor.add(/^https?:\/\/([^/]*)@/i.exec(repo)?.[1]?.split(':').slice(-1) ?? []);
  return withScratch('fetch', async (scratch) => {
    const gitDir = path.join(scratch, 'source.git');
    await createRepository(gitDir);
    const git = gitIn(folder, gitDir);
    // Unlike the plumbing, a fetch needs the user's git settings: credentials, proxies and certificates.
    const fetch = (options: string[], refspec: string): Promise<ProcessResult> =>
      runProcess({
        ...host,
        argv: ['git', '--git-dir', gitDir, 'fetch', '--quiet', '--no-tags', ...options, '--', repo, refspec],
        cwd: scratch,
        env: { ...host.env, GIT_TERMINAL_PROMPT: '0' },
        timeoutMs: FETCH_TIMEOUT_MS,
      });

    let candidates = ['FETCH_HEAD'];
    let result = await fetch(['--depth=1'], ref);
    if (exitCodeOf(result) !== 0 && result.end.reason === 'exit') {
      // A short commit id, or a branch that a local clone has only from its origin, needs everything.
      candidates = [ref, `origin/${ref}`];
      result = await fetch(['--update-shallow'], '+refs/*:refs/*');
    }
    if (exitCodeOf(result) !== 0) {
      const cause = `${withoutCredentials(repo)} could not be fetched: git ${describeEnd(result)}.`;
      throw infrastructure(cause, 'Check the address, the network and your access to it.', result.output);
    }
    for (const candidate of candidates) {
      const commit = (await git(['rev-parse', '--verify', `${candidate}^{commit}`]).catch(() => '')).trim();
      if (!commit) continue;
      await checkOut(gitDir, commit, folder);
      return { commit, ...(await indexedFiles(git)) };
    }
    return undefined;
  });
}
