import type { Job } from '../../job/job.js';
import type { Following } from '../../runner/client.js';
import type { Answer } from '../../suite/protocol.js';

/** The checks of a save, begun while Vitest is still starting the worker that will ask for them. */
export class HeadStart {
  /** Set by a further save. */
  isStale = false;
  readonly #cancellation = new AbortController();
  readonly #answer: Promise<Answer | undefined>;
  #follower: Following | undefined;

  constructor(
    private readonly job: Job,
    check: (following: Following) => Promise<Answer>,
  ) {
    const { signal } = this.#cancellation;
    this.#answer = check({ signal, onProgress: (progress) => this.#follower?.onProgress?.(progress) }).catch(
      () => undefined,
    );
  }

  /** Waits for them to end. Nothing comes back unless they were those of this job, on the workspace as it now is. */
  async answerFor(job: unknown, following: Following): Promise<Answer | undefined> {
    this.#follower = following;
    const cancel = (): void => this.#cancellation.abort();
    following.signal.addEventListener('abort', cancel);
    const answer = await this.#answer;
    following.signal.removeEventListener('abort', cancel);
    return job === this.job && !this.isStale ? answer : undefined;
  }
}
