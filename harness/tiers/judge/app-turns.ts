import { setTimeout as sleep } from 'node:timers/promises';
import { Abort } from '../../system/abort.js';

/** The judge waits within a tool call, which its CLI may time out after a minute. */
const MAX_JUDGE_WAIT_MS = 20_000;

/** Shares the app's data between the judge and the replays that validate its recordings. The judge comes first. */
export class AppTurns {
  #queue: Promise<unknown> = Promise.resolve();
  #judgeIsDone = Promise.resolve();
  #release: (() => void) | undefined;
  #replay: { done: Promise<unknown>; stop: AbortController } | undefined;
  #isClosed = false;

  /** Runs a replay when nobody else has the app. One that is stopped for the judge runs again later. */
  whenFree<Result>(replay: (stopped: AbortSignal) => Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(async () => {
      for (;;) {
        while (this.#release) await this.#judgeIsDone;
        if (this.#isClosed) throw new Abort('cancelled', 'The tier has ended.');
        const stop = new AbortController();
        const running = replay(stop.signal);
        this.#replay = { done: running.catch(() => {}), stop };
        const result = await running.finally(() => (this.#replay = undefined));
        if (!stop.signal.aborted) return result;
      }
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  async takeForJudge(): Promise<void> {
    if (!this.#release) this.#judgeIsDone = new Promise((resolve) => (this.#release = resolve));
    await Promise.race([this.#replay?.done, sleep(MAX_JUDGE_WAIT_MS, undefined, { ref: false })]);
    await this.#stopReplay();
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.release();
    await this.#stopReplay();
  }

  async #stopReplay(): Promise<void> {
    this.#replay?.stop.abort();
    await this.#replay?.done;
  }
}
