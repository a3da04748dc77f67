import path from 'node:path';
import type { Vitest } from 'vitest/node';
import { optionsFromEnvironment } from '../job/env-options.js';
import type { Job } from '../job/job.js';
import { matrixDigestOf, matrixDirectoryFor } from '../job/matrix-directory.js';
import { prepareJob, type Preparation } from '../job/prepare.js';
import { ANY_COST, outcomeOf } from '../model/check.js';
import { plainProgress } from '../report/progress-lines.js';
import { describeReplacedRecordings } from '../report/replaced-recordings.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import type { Listeners } from '../runner/client.js';
import { launchTrial } from '../runner/launch-trial.js';
import { launchLoop } from '../runner/launch.js';
import { RUN_ID, SPEC_ID, type Answer, type Question } from '../suite/protocol.js';
import type { OutcomeListener } from '../suite/socket.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { plain, withRelativePaths } from '../system/text.js';
import { choose } from '../tiers/choose.js';
import { Limiter } from './limiter.js';
import type { HarnessOptions } from './options.js';
import { withoutConsent } from './paid-guard.js';
import { writeJobSummary } from './reporters/github.js';
import type { TrialModule } from './trial-modules.js';
import { isFirstRun, Watch } from './watch/index.js';

/** The specs of one Vitest process: what each was compiled from, and which of them may start. A suite is known by its module. */
export class Session {
  /** Only in watch mode. */
  watch: Watch | undefined;
  readonly #prepared = new Map<string, Preparation>();
  readonly #sharedByTrials = new Map<string, Promise<Preparation>>();
  readonly #matrices = new Map<string, string>();
  readonly #limiter = new Limiter();
  readonly #running = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor(
    private readonly options: HarnessOptions,
    private readonly trials: Map<string, TrialModule>,
    private readonly env: Environment,
  ) {}

  /** The run gets this very reading of the spec, so its checks are exactly the suite's tests. */
  async prepare(module: string): Promise<Preparation> {
    const specPath = this.trials.get(module)?.specPath;
    if (specPath && !this.#sharedByTrials.has(specPath)) this.#sharedByTrials.set(specPath, this.#read(specPath));
    const preparation = await (specPath ? this.#sharedByTrials.get(specPath)! : this.#read(module));
    this.#prepared.set(module, preparation);
    return preparation;
  }

  /** Why a spec cannot run, if it was compiled with mistakes. */
  mistakesOf(module: string): string | undefined {
    const job = this.#prepared.get(module)?.job;
    return job instanceof Abort ? job.message : undefined;
  }

  async answer({ specPath: module, selected }: Question, vitest: Vitest, onOutcomes: OutcomeListener): Promise<Answer> {
    const preparation = this.#prepared.get(module);
    if (!preparation) return endedEarly('infrastructure', `${module} came from a cache. Run \`vitest --clearCache\`.`);
    const trial = this.trials.get(module);
    const specPath = trial?.specPath ?? module;
    const name = [path.parse(specPath).name, trial?.name].filter(Boolean).join(' ');
    const print = (line: string): void => void vitest.logger.errorStream.write(`${withRelativePaths(line)}\n`);
    if (vitest.config.watch) this.watch ??= new Watch(vitest, this.env);
    const needsConsent = preparation.paid && !this.watch?.has(specPath);
    const refusal = needsConsent ? withoutConsent(specPath, vitest, this.options.paid, this.env) : undefined;
    if (refusal) {
      if ('skipped' in refusal) print(`[${name}] ${refusal.skipped}`);
      return refusal;
    }

    const cancelled = new AbortController();
    const stopListening = vitest.onCancel(() => cancelled.abort());
    const signal = AbortSignal.any([cancelled.signal, this.#closing.signal]);
    const { job } = preparation;
    const limit = job instanceof Abort || !job.matrix ? (this.options.parallel ?? 1) : job.matrix.parallel;
    const running = this.#limiter.use(limit, () =>
      this.#start(module, preparation, selected, { signal, onOutcomes, onProgress: plainProgress(name, print) }),
    );
    this.#running.add(running);
    try {
      const answer = await running;
      if ('ending' in answer && !trial) writeJobSummary(this.env, specPath, answer);
      if (!('report' in answer)) return answer;
      const { report, ...shown } = answer;
      if (shown.ending.kind === 'failed' && shown.ending.message) print(`[${name}] ${shown.ending.message}`);
      if (report) for (const text of describeReplacedRecordings(report)) print(`[${name}] ${plain(text)}`);
      if (report) print(`[${name}] ${shown.ending.kind}; the run is in ${report.runDirectory}`);
      return shown;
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

  #start(
    module: string,
    preparation: Preparation,
    selected: string[],
    listeners: Listeners,
  ): Promise<Verdict | Answer> {
    const { job } = preparation;
    if (!(job instanceof Abort) && job.matrix) return this.#startTrial(job, this.trials.get(module)?.name, listeners);
    if (this.watch) return this.watch.answer(module, preparation, { ...listeners, onOutcomes: undefined });
    if (job instanceof Abort || !job.validate) return launchLoop(job, { ...listeners, env: this.env });
    listeners.onOutcomes?.([outcomeOf(SPEC_ID, undefined, 0)]);
    const part = withSelected(job, selected);
    if (part.checks.length === 0) return Promise.resolve({ ending: { kind: 'passed' }, outcomes: [] });
    return launchLoop(part, { ...listeners, env: this.env });
  }

  async #startTrial(job: Job, name: string | undefined, listeners: Listeners): Promise<Verdict | Answer> {
    const { spec, matrix } = job;
    const planned = matrix?.trials ?? [];
    const trial = planned.find((each) => each.name === name);
    if (!trial) return endedEarly('bad-spec', "The spec's trials have changed since Vitest started. Start it again.");
    if (!isFirstRun()) return { skipped: 'Skipped: watch mode runs trials once.' };
    const directory = this.#matrices.get(spec.file) ?? matrixDirectoryFor(job);
    this.#matrices.set(spec.file, directory);
    const { trial: result, ...verdict } = await launchTrial(job, trial, directory, { ...listeners, env: this.env });
    return {
      ...verdict,
      trial: {
        specName: spec.name,
        specFile: path.basename(spec.file),
        digest: matrixDigestOf(job),
        planned,
        directory,
        result,
      },
    };
  }

  async #read(specPath: string): Promise<Preparation> {
    const workspace = this.env.HARNESS_WORKSPACE;
    const validate = workspace ? { workspace: path.resolve(workspace), cleanRoom: false } : undefined;
    try {
      return await prepareJob(
        specPath,
        { ...optionsFromEnvironment(this.env), validate },
        this.env,
        this.#closing.signal,
      );
    } catch (error) {
      if (error instanceof Abort) return { checks: [], inputs: [], paid: false, job: error };
      throw error;
    }
  }
}

/** A validation runs only what `-t` selects, and what that needs. `harness:run` speaks for all checks. */
function withSelected(job: Job, selected: string[]): Job {
  const checks = selected.includes(RUN_ID) ? job.checks : choose(job.checks, selected, ANY_COST);
  if (checks.length === job.checks.length) return job;
  return {
    ...job,
    checks,
    caveats: [...job.caveats, `Only ${checks.length} of ${job.checks.length} checks were selected.`],
  };
}
