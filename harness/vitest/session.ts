import path from 'node:path';
import type { Vitest } from 'vitest/node';
import { prepareJob, type Preparation } from '../loop/job.js';
import { optionsFromEnvironment } from '../loop/settings.js';
import { plainProgress } from '../report/progress-lines.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { withoutConsent } from './consent.js';
import { launchLoop } from './launch.js';
import type { HarnessOptions } from './plugin.js';
import type { Answer } from './protocol.js';
import { Watch } from './watch.js';

/** The specs of one Vitest process: what each was compiled from, and which of them may start. */
export class Session {
  /** Only in watch mode. */
  watch: Watch | undefined;
  readonly #prepared = new Map<string, Preparation>();
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(
    private readonly paid: HarnessOptions['paid'],
    private readonly env: Environment,
  ) {}

  /** The run gets this very reading of the spec, so its checks are exactly the suite's tests. */
  async prepare(specPath: string): Promise<Preparation> {
    const preparation = await this.#read(specPath).catch((error: unknown) => {
      if (error instanceof Abort) return { checks: [], inputs: [], paid: false, job: error };
      throw error;
    });
    this.#prepared.set(specPath, preparation);
    return preparation;
  }

  /** Why a spec cannot run, if it was compiled with mistakes. */
  mistakesOf(specPath: string): string | undefined {
    const job = this.#prepared.get(specPath)?.job;
    return job instanceof Abort ? job.message : undefined;
  }

  async answer(specPath: string, vitest: Vitest): Promise<Answer> {
    const preparation = this.#prepared.get(specPath);
    if (!preparation)
      return endedEarly('infrastructure', `${specPath} came from a cache. Run \`vitest --clearCache\`.`);
    const name = path.parse(specPath).name;
    const print = (line: string): void => void vitest.logger.errorStream.write(`${line}\n`);
    const watch = vitest.config.watch ? (this.watch ??= new Watch(vitest, this.env)) : undefined;
    const needsConsent = preparation.paid && !watch?.has(specPath);
    const refusal = needsConsent ? withoutConsent(specPath, vitest, this.paid, this.env) : undefined;
    if (refusal) {
      if ('skipped' in refusal) print(`[${name}] ${refusal.skipped}`);
      return refusal;
    }

    const cancelled = new AbortController();
    const stopListening = vitest.onCancel(() => cancelled.abort());
    const signal = AbortSignal.any([cancelled.signal, this.#closing.signal]);
    const following = { env: this.env, signal, onProgress: plainProgress(name, print) };
    const running: Promise<Verdict | Answer> =
      watch?.answer(specPath, preparation, following) ?? launchLoop(preparation.job, following);
    this.#running.add(running);
    try {
      const answer = await running;
      if (!('report' in answer)) return answer;
      const { ending, outcomes, report } = answer;
      if (ending.kind === 'failed' && ending.message) print(`[${name}] ${ending.message}`);
      if (report) print(`[${name}] ${ending.kind}; the run is in ${report.runDirectory}`);
      return { ending, outcomes };
    } catch (error) {
      if (error instanceof Abort) return endedEarly(error.code, error.message);
      throw error;
    } finally {
      this.#running.delete(running);
      stopListening();
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
    await this.watch?.close();
  }

  async #read(specPath: string): Promise<Preparation> {
    const workspace = this.env.HARNESS_WORKSPACE;
    const validate = workspace ? { workspace: path.resolve(workspace), cleanRoom: false } : undefined;
    return prepareJob(specPath, { ...optionsFromEnvironment(this.env), validate }, this.env, this.#closing.signal);
  }
}
