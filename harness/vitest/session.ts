import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Vitest } from 'vitest/node';
import { prepareJob, type Preparation } from '../loop/job.js';
import { isOn, optionsFromEnvironment } from '../loop/settings.js';
import { plainProgress } from '../report/progress-lines.js';
import { endedEarly } from '../report/verdict.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { isInside } from '../system/scratch.js';
import { launchLoop } from './launch.js';
import type { HarnessOptions } from './plugin.js';
import type { Answer } from './protocol.js';

/** The specs of one Vitest process: what each was compiled from, and which of them may start. */
export class Session {
  readonly #prepared = new Map<string, Preparation>();
  readonly #paidFor = new Set<string>();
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
    const refusal = preparation.paid ? this.#withoutConsent(specPath, vitest) : undefined;
    if (refusal) {
      if ('skipped' in refusal) print(`[${name}] ${refusal.skipped}`);
      return refusal;
    }

    const cancelled = new AbortController();
    const stopListening = vitest.onCancel(() => cancelled.abort());
    const signal = AbortSignal.any([cancelled.signal, this.#closing.signal]);
    const running = launchLoop(preparation.job, { env: this.env, signal, onProgress: plainProgress(name, print) });
    this.#running.add(running);
    try {
      const { ending, outcomes, report } = await running;
      if (ending.kind === 'failed' && ending.message) print(`[${name}] ${ending.message}`);
      if (report) print(`[${name}] ${ending.kind}; the run is in ${report.runDirectory}`);
      return { ending, outcomes };
    } finally {
      this.#running.delete(running);
      stopListening();
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
  }

  async #read(specPath: string): Promise<Preparation> {
    const workspace = this.env.HARNESS_WORKSPACE;
    const validate = workspace ? { workspace: path.resolve(workspace), cleanRoom: false } : undefined;
    return prepareJob(specPath, { ...optionsFromEnvironment(this.env), validate }, this.env, this.#closing.signal);
  }

  /** Nothing is paid for unasked. */
  #withoutConsent(specPath: string, vitest: Vitest): Answer | undefined {
    const how = `\`vitest run ${path.relative(process.cwd(), specPath)}\``;
    if (this.#paidFor.has(specPath))
      return { skipped: `Skipped: a rerun would pay the agent again. To do that, use ${how}.` };
    if (this.paid === 'run' || this.#isNamedByFilter(specPath, vitest)) return void this.#paidFor.add(specPath);
    const reason = `this spec starts an agent that may cost money, so it runs only when named: ${how}.`;
    if (this.paid === 'skip' || !isOn(this.env.CI)) return { skipped: `Skipped: ${reason}` };
    return endedEarly(
      'infrastructure',
      `Not started: ${reason}\nIn CI a skip could pass unseen, so choose: harness({ paid: 'run' }) or harness({ paid: 'skip' }).`,
    );
  }

  #isNamedByFilter(specPath: string, vitest: Vitest): boolean {
    const filters = (vitest as { filenamePattern?: string[] }).filenamePattern ?? [];
    const spec = specPath.toLowerCase();
    const names = (named: string): boolean => {
      const folder = path.dirname(specPath);
      // `specs/shop` means shop.yaml if there is one, though Vitest also runs shop-big.yaml for it.
      const exact = ['.yaml', '.yml']
        .map((ending) => named + ending)
        .find((file) => named !== folder && existsSync(file));
      return isInside(folder, named) && spec.startsWith((exact ?? named).toLowerCase());
    };
    return filters.some(
      (filter) =>
        filter === path.basename(specPath) ||
        names(path.resolve(filter)) ||
        names(path.resolve(vitest.config.root, filter)),
    );
  }
}
