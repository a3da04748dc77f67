import path from 'node:path';
import type { Job } from '../job/job.js';
import type { HarnessEvent } from '../loop/host.js';
import type { Outcome } from '../model/check.js';
import { endedEarly, type Progress, type Verdict } from '../report/verdict.js';
import { killOrphans } from '../store/lock.js';
import type { Environment } from '../system/environment.js';
import { withFileLimit } from '../system/file-limit.js';
import { LoopChild } from './child.js';
import type { LoopProcess, Stay } from './messages.js';

export interface Listeners {
  signal: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Gets a validation's outcomes as soon as they are final. */
  onOutcomes?(outcomes: Outcome[]): void;
  /** `warn` adds a warning to the run. */
  onEvent?(event: HarnessEvent, warn: (message: string) => void): void;
}

/** Gives jobs on one run directory to a process of their own. */
export class LoopClient {
  readonly child: LoopProcess;
  readonly #log: string;

  constructor(
    readonly directory: string,
    private readonly env: Environment,
    private readonly options: { isWatch?: boolean; child?: LoopProcess; stay?: Stay } = {},
  ) {
    this.#log = path.join(directory, 'logs', 'harness.log');
    this.child = options.child ?? new LoopChild(env, this.#log);
  }

  async ask(job: Job, { signal, onProgress, onOutcomes, onEvent }: Listeners): Promise<Verdict> {
    const { child } = this;
    const cancel = (): void => child.cancel();
    const answered = new Promise<Verdict>((resolve) => {
      child.listen((message) => {
        if ('verdict' in message && message.stays) child.leave();
        if ('verdict' in message) return resolve(message.verdict);
        if ('outcomes' in message) return onOutcomes?.(message.outcomes);
        if (message.event.type === 'progress') onProgress?.(message.event);
        onEvent?.(message.event, (warning) => child.send({ warning }));
      });
    });
    signal.addEventListener('abort', cancel);
    child.send({
      job,
      directory: this.directory,
      log: this.#log,
      isWatch: this.options.isWatch ?? false,
      stay: this.options.stay,
      sendsAgentEvents: Boolean(onEvent),
    });
    const end = await Promise.race([answered, child.exited]);
    signal.removeEventListener('abort', cancel);
    return typeof end === 'string' ? this.#afterDeath(job, end, signal) : end;
  }

  async #afterDeath(job: Job, how: string, signal: AbortSignal): Promise<Verdict> {
    await this.child.close();
    await killOrphans([this.child.tag]);
    const died = `The run's process died (${how}).\nSee ${this.#log}.`;
    const verdict = signal.aborted
      ? endedEarly('cancelled', 'The run was cancelled.')
      : endedEarly('infrastructure', withFileLimit(died));
    if (job.validate?.onSave) return verdict;
    const { closeAbandoned } = await import('../loop/abandoned.js');
    return (await closeAbandoned(job, this.directory, this.env, verdict.ending)) ?? verdict;
  }
}
