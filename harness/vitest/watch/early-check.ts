import type { Job } from '../../job/job.js';
import type { Listeners } from '../../runner/client.js';
import type { Answer } from '../../suite/protocol.js';

/** The checks of a save, begun while Vitest is still starting the worker that will ask for them. */
export class EarlyCheck {
  /** Set by a further save. */
  isStale = false;
  readonly #cancellation = new AbortController();
  readonly #answer: Promise<Answer | undefined>;
  #listeners: Listeners | undefined;

  constructor(
    private readonly job: Job,
    check: (listeners: Listeners) => Promise<Answer>,
  ) {
    const { signal } = this.#cancellation;
    this.#answer = check({ signal, onProgress: (progress) => this.#listeners?.onProgress?.(progress) }).catch(
      () => undefined,
    );
  }

  /** Waits for them to end. Returns undefined unless they were those of this job, on the workspace as it now is. */
  async answerFor(job: unknown, listeners: Listeners): Promise<Answer | undefined> {
    this.#listeners = listeners;
    const cancel = (): void => this.#cancellation.abort();
    listeners.signal.addEventListener('abort', cancel);
    const answer = await this.#answer;
    listeners.signal.removeEventListener('abort', cancel);
    return job === this.job && !this.isStale ? answer : undefined;
  }
}
