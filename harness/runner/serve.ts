import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { format } from 'node:util';
import { directoryOfSave } from '../job/watch-job.js';
import type { LoopHost } from '../loop/host.js';
import { runLoop } from '../loop/loop.js';
import { validate } from '../loop/validate.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { lockRun } from '../store/lock.js';
import { AttemptRunner } from '../suite/attempt-runner.js';
import { Abort, messageOf } from '../system/abort.js';
import { ownTag, type Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { keepLibraryScratch, removeScratchOf } from '../system/scratch.js';
import { cacheInMemory } from '../tiers/commands/command-cache.js';
import { Warm } from '../tiers/warm.js';
import type { LoopMessage, LoopRequest } from './messages.js';

/** Works on one request after another. In watch mode the run stays locked between them. */
export class LoopServer {
  onWarning: (message: string) => void = () => {};
  #unlock: (() => void) | undefined;
  #warm: Warm | undefined;
  readonly #cache = cacheInMemory();

  constructor(
    private readonly env: Environment,
    readonly signal: AbortSignal,
    readonly cancel: () => void,
  ) {}

  async serve(request: LoopRequest, send: (message: LoopMessage) => void): Promise<Verdict> {
    const verdict = await this.#work(request, send).catch((error: unknown) => verdictOfError(error, request.directory));
    if (request.stay) this.#release();
    return verdict;
  }

  async close(): Promise<void> {
    await this.#warm?.close();
    await removeScratchOf(ownTag()!).catch(() => {});
    this.#release();
  }

  async #work(request: LoopRequest, send: (message: LoopMessage) => void): Promise<Verdict> {
    const { job, directory, log, isWatch, stay, sendsAgentEvents } = request;
    const { env, signal } = this;
    console.error = (...parts: unknown[]): void => bestEffort(() => appendFileSync(log, `${format(...parts)}\n`));
    keepLibraryScratch();
    this.#unlock ??= await lockRun(directory, ownTag(), signal);
    if (isWatch || stay) this.#warm ??= new Warm({ keepsServer: isWatch });
    const attempts = new AttemptRunner(job, path.join(directory, 'cache'));
    try {
      const host: LoopHost = {
        warm: this.#warm,
        watch: isWatch ? { cache: this.#cache } : undefined,
        env,
        signal,
        onEvent: (event) => void ((sendsAgentEvents || event.type !== 'agent') && send({ event })),
        onOutcomes: (outcomes) => send({ outcomes }),
        onWarning: (listener) => (this.onWarning = listener),
        runAttempt: (attempt) => attempts.run(attempt),
      };
      if (!job.validate) return await runLoop(job, directory, host);
      return await validate(job, job.validate, job.validate.onSave ? directoryOfSave(directory) : directory, host);
    } finally {
      await attempts.close().catch(() => {});
    }
  }

  #release(): void {
    this.#unlock?.();
    this.#unlock = undefined;
  }
}

function verdictOfError(error: unknown, directory: string): Verdict {
  const abort = error instanceof Abort ? error : machineLimitIn(messageOf(error), [directory]);
  if (abort) return endedEarly(abort.code, abort.message);
  const remedy = `Check free disk space, and that ${directory} still exists.`;
  return endedEarly('infrastructure', `The run's own files could not be written: ${messageOf(error)}\n${remedy}`);
}
