import { fork, type ChildProcess } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import type { Job } from '../loop/job.js';
import { endLeftovers } from '../loop/leftovers.js';
import type { HarnessEvent } from '../loop/surroundings.js';
import { endedEarly, type Progress, type Verdict } from '../report/verdict.js';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { ProcessTree } from '../system/process-tree.js';

export interface LoopRequest {
  job: Job;
  directory: string;
  isWatch: boolean;
  /** An agent can have thousands of events a second, so they are sent only to those who want them. */
  sendsAgentEvents: boolean;
}

export type ParentMessage = LoopRequest | { warning: string };
export type LoopMessage = { event: HarnessEvent } | { verdict: Verdict };

export interface Following {
  signal: AbortSignal;
  onProgress?(progress: Progress): void;
  /** `warn` adds a warning to the run. */
  onEvent?(event: HarnessEvent, warn: (message: string) => void): void;
}

/**
 * The process that works on one run directory. It is detached, so that Ctrl-C reaches only us; it cancels itself if
 * we vanish, and we end its children if it does.
 */
export class LoopClient {
  readonly #tree = new ProcessTree();
  readonly #child: ChildProcess;
  readonly #exited: Promise<void>;
  readonly #log: string;

  constructor(
    readonly directory: string,
    private readonly env: Environment,
    private readonly isWatch = false,
  ) {
    this.#log = path.join(directory, 'logs', 'harness.log');
    const log = openSync(this.#log, 'a');
    this.#child = fork(new URL('./loop-process.js', import.meta.url), {
      env: this.#tree.tagged(inheritedEnvironment(env)),
      execArgv: [],
      stdio: ['ignore', log, log, 'ipc'],
      detached: true,
    });
    closeSync(log);
    this.#tree.leader = this.#child.pid;
    this.#exited = new Promise((resolve) => this.#child.once('close', resolve).once('error', () => resolve()));
  }

  /** False once it has died, or was cancelled or closed. */
  get isOpen(): boolean {
    return this.#child.connected && !this.#child.killed;
  }

  async ask(job: Job, { signal, onProgress, onEvent }: Following): Promise<Verdict> {
    const child = this.#child;
    const send = (message: ParentMessage): void => void child.send(message, () => {});
    const cancel = (): void => void child.kill('SIGTERM');
    const answered = new Promise<Verdict>((resolve) => {
      child.removeAllListeners('message').on('message', (message: LoopMessage) => {
        if ('verdict' in message) return resolve(message.verdict);
        if (message.event.type === 'progress') onProgress?.(message.event);
        onEvent?.(message.event, (warning) => send({ warning }));
      });
    });
    signal.addEventListener('abort', cancel);
    send({ job, directory: this.directory, isWatch: this.isWatch, sendsAgentEvents: Boolean(onEvent) });
    const verdict = await Promise.race([answered, this.#exited]);
    signal.removeEventListener('abort', cancel);
    return verdict ?? this.#afterDeath(job, signal);
  }

  /** Resolves when the process has unwound, and nothing that it started is left. */
  async close(): Promise<void> {
    if (this.isOpen) this.#child.kill('SIGTERM');
    await this.#exited;
    await this.#tree.end();
  }

  async #afterDeath(job: Job, signal: AbortSignal): Promise<Verdict> {
    const { signalCode, exitCode } = this.#child;
    await this.#tree.end();
    await endLeftovers([this.#tree.tag]);
    const died = `The run's process died (${signalCode ?? `exit code ${exitCode}`}).\nSee ${this.#log}.`;
    const verdict = signal.aborted
      ? endedEarly('cancelled', 'The run was cancelled.')
      : endedEarly('infrastructure', died);
    if (job.validate?.onSave) return verdict;
    const { closeAbandoned } = await import('../loop/abandoned.js');
    return (await closeAbandoned(job, this.directory, this.env, verdict.ending)) ?? verdict;
  }
}
