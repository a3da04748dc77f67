import { gitSyncIn } from './git.js';
import { SEED_TAG } from './history.js';

/** Reads the run's first commit. It is synchronous, as Tier 0 is, and asks git each question once. */
export class SeedContents {
  readonly #answers = new Map<string, string | undefined>();

  constructor(private readonly gitDir: string) {}

  /** Returns undefined if the seed has no such file. */
  text(file: string): string | undefined {
    return this.#ask(['cat-file', 'blob', `${SEED_TAG}:${file}`]);
  }

  /** Whether any file has this line or part of a line. It goes to git on stdin, since it may be a secret. */
  includes(text: string): boolean {
    return this.#ask(['grep', '--quiet', '--fixed-strings', '-f', '-', SEED_TAG], text) !== undefined;
  }

  #ask(args: string[], input = ''): string | undefined {
    const key = JSON.stringify([args, input]);
    if (!this.#answers.has(key)) this.#answers.set(key, gitSyncIn(this.gitDir, args, input));
    return this.#answers.get(key);
  }
}
