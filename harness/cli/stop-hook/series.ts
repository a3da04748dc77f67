import { z } from 'zod';
import type { AtStop } from '../../job/job.js';
import type { Checkout } from '../../loop/copy/checkout.js';
import { cacheEntry, type CacheEntry } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';

const MAX_CHANGED = 50;

const seriesSchema = z.object({ blocks: z.number(), failing: z.array(z.string()), at: z.number() });

/** What one conversation's earlier stops have left: how often it was blocked in a row, and by what. */
export class Series {
  /** The number that a block at this stop would have. */
  readonly attempt: number;
  readonly #entry: CacheEntry<z.output<typeof seriesSchema>>;
  readonly #last: z.output<typeof seriesSchema> | undefined;
  readonly #at = Date.now();

  constructor(key: string[], isNewPrompt: boolean, env: Environment) {
    this.#entry = cacheEntry(env, 'hooks', key, seriesSchema);
    this.#last = this.#entry.read();
    this.attempt = (isNewPrompt ? 0 : (this.#last?.blocks ?? 0)) + 1;
  }

  /**
   * The first block comes at any failure, and a later one at a failure that is still not repaired. Otherwise everything
   * runs, so that the agent hears of all that fails while it has an attempt left.
   */
  plan(maxAttempts: number, { entries }: Checkout): AtStop {
    if (this.attempt >= maxAttempts) return { failedLast: [], changed: [] };
    const { failing = [], at = Infinity } = this.#last ?? {};
    const changed = [...entries]
      .filter(([, { role, kind, changedAt }]) => role === 'source' && kind === 'file' && changedAt > at)
      .map(([file]) => file);
    return {
      failedLast: failing,
      changed: changed.slice(0, MAX_CHANGED),
      stopsAt: this.attempt === 1 ? 'any' : 'failed-last',
    };
  }

  /** Says whether the block could be counted. One that cannot would be followed by others for ever. */
  noteBlock(failing: string[]): boolean {
    this.#entry.delete();
    this.#entry.write({ blocks: this.attempt, failing, at: this.#at });
    return this.#entry.read()?.blocks === this.attempt;
  }

  noteRelease(failing: string[]): void {
    this.#entry.write({ blocks: 0, failing, at: this.#at });
  }
}
