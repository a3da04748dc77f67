import path from 'node:path';
import type { Job } from '../job/job.js';
import type { HarnessEvent } from '../loop/host.js';
import type { Outcome } from '../model/check.js';
import { endedEarly, type Progress, type Verdict } from '../report/verdict.js';
import { killOrphans } from '../store/lock.js';
import type { Environment } from '../system/environment.js';
import { withFileLimit } from '../system/file-limit.js';
import { LoopChild } from './child.js';

export interface LoopRequest {
  job: Job;
  directory: string;
  log: string;
  isWatch: boolean;
  /** An agent can have thousands of events a second, so they are sent only to those who want them. */
  sendsAgentEvents: boolean;
}

export type ParentMessage = LoopRequest | { warning: string };
export type LoopMessage = { event: HarnessEvent } | { outcomes: Outcome[] } | { verdict: Verdict };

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
  readonly child: LoopChild;
  readonly #log: string;

  constructor(
    readonly directory: string,
    private readonly env: Environment,
    private readonly options: { isWatch?: boolean; child?: LoopChild } = {},
  ) {
    this.#log = path.join(directory, 'logs', 'harness.log');
    this.child = options.child ?? new LoopChild(env, this.#log);
  }

  async ask(job: Job, { signal, onProgress, onOutcomes, onEvent }: Listeners): Promise<Verdict> {
    const child = this.child.process;
    const send = (message: ParentMessage): void => void child.send(message, () => {});
    const cancel = (): void => void child.kill('SIGTERM');
    const answered = new Promise<Verdict>((resolve) => {
      child.removeAllListeners('message').on('message', (message: LoopMessage) => {
        if ('verdict' in message) return resolve(message.verdict);
        if ('outcomes' in message) return onOutcomes?.(message.outcomes);
        if (message.event.type === 'progress') onProgress?.(message.event);
        onEvent?.(message.event, (warning) => send({ warning }));
      });
    });
    signal.addEventListener('abort', cancel);
    send({
      job,
      directory: this.directory,
      log: this.#log,
      isWatch: this.options.isWatch ?? false,
      sendsAgentEvents: Boolean(onEvent),
    });
    const verdict = await Promise.race([answered, this.child.exited]);
    signal.removeEventListener('abort', cancel);
    return verdict ?? this.#afterDeath(job, signal);
  }

  async #afterDeath(job: Job, signal: AbortSignal): Promise<Verdict> {
    const { signalCode, exitCode } = this.child.process;
    await this.child.close();
    await killOrphans([this.child.tree.tag]);
    const died = `The run's process died (${signalCode ?? `exit code ${exitCode}`}).\nSee ${this.#log}.`;
    const verdict = signal.aborted
      ? endedEarly('cancelled', 'The run was cancelled.')
      : endedEarly('infrastructure', withFileLimit(died));
    if (job.validate?.onSave) return verdict;
    const { closeAbandoned } = await import('../loop/abandoned.js');
    return (await closeAbandoned(job, this.directory, this.env, verdict.ending)) ?? verdict;
  }
}
