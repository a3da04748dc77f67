import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { incrementsOf } from '../../job/increments.js';
import type { Job } from '../../job/job.js';
import { affectedTiers, freeJob } from '../../job/watch-job.js';
import { failed, holds, type Outcome, type TierName } from '../../model/check.js';
import { Saves, type SaveListener } from '../../operations/watch-saves.js';
import type { Verdict } from '../../report/verdict.js';
import { LoopClient, type Listeners } from '../../runner/client.js';
import type { ListedSpec } from '../../spec/spec.js';
import type { Increment } from '../../store/plan.js';
import { RUN_ID, type Answer } from '../../suite/protocol.js';
import type { Environment } from '../../system/environment.js';

/** All that it takes to open the same run again after Vitest restarts. */
export interface RunHandle {
  directory: string;
  workspace: string;
  /** The briefs that the last cycle was given. */
  increments: Increment[];
  /** Whether the last cycle got as far as a workspace to check. */
  isSeeded: boolean;
}

/** The one run that watch mode keeps for a spec, with its lock held and its browser and server warm. */
export class OpenRun {
  readonly #saves: Saves;
  #client: LoopClient | undefined;
  #last: { spec: ListedSpec; outcomes: Outcome[]; isConfirmed: boolean } | undefined;

  constructor(
    readonly handle: RunHandle,
    private readonly env: Environment,
    listener: SaveListener,
  ) {
    this.#saves = new Saves(handle.workspace, listener);
  }

  static handleFor(job: Job, directory: string): RunHandle {
    const workspace = job.validate?.workspace ?? path.join(directory, 'workspace');
    return { directory, workspace, increments: [], isSeeded: false };
  }

  /** The whole loop: the first time from the seed, and after that as `--continue` does. */
  async cycle(job: Job, listeners: Listeners): Promise<Verdict> {
    const verdict = await this.#saves.duringCycle(() => this.#ask(job, listeners));
    const isSeeded = Boolean(job.validate ?? verdict.report?.commit) || this.handle.isSeeded;
    Object.assign(this.handle, { increments: incrementsOf(job.spec), isSeeded });
    this.#last = { spec: job.spec, outcomes: verdict.outcomes, isConfirmed: verdict.ending.kind === 'passed' };
    return verdict;
  }

  /** Checks what a save may have affected, and starts no agent. */
  async recheck(job: Job, listeners: Listeners): Promise<Answer> {
    const last = this.#last;
    // After a restart, the watcher has yet to see the workspace.
    if (!last) await this.#saves.duringCycle(() => Promise.resolve());
    const { ending, outcomes } = await this.#saves.duringChecks(async (isDirty) => {
      const tiers = last && !isDirty ? affectedTiers(last.spec, job.spec) : undefined;
      const verdict = await this.#check(job, tiers, listeners);
      // What an earlier failure held back must run once that failure is gone.
      const isHeldBack = !verdict.outcomes.some(failed) && !verdict.outcomes.every(holds);
      return tiers && isHeldBack && !listeners.signal.aborted ? this.#check(job, undefined, listeners) : verdict;
    });
    this.#last = { spec: job.spec, outcomes, isConfirmed: false };
    const shown = new Set(outcomes.map(({ id }) => id));
    const leftOut = job.checks.map(({ id }) => id).filter((id) => !shown.has(id));
    const isVerdict = ending.kind === 'passed' || ending.kind === 'failed';
    return { ending, outcomes, leftOut: isVerdict ? [...leftOut, ...(job.validate ? [] : [RUN_ID])] : [] };
  }

  /** What a further cycle would do, in words that follow "to". */
  offer(job: Job): string | undefined {
    if (job.validate) return undefined;
    if (!isDeepStrictEqual(incrementsOf(job.spec), this.handle.increments)) return 'continue with the changed brief';
    if (this.#last?.outcomes.some(failed)) return 'have the agent repair what fails';
    return this.#last?.isConfirmed ? undefined : 'continue the run: every check first, then the agent if one fails';
  }

  async close(): Promise<void> {
    this.#saves.close();
    await this.#client?.child.close();
  }

  async #check(job: Job, tiers: TierName[] | undefined, listeners: Listeners): Promise<Verdict> {
    const part = freeJob(job, this.handle.workspace, tiers);
    const verdict: Verdict =
      part.checks.length > 0 ? await this.#ask(part, listeners) : { ending: { kind: 'passed' }, outcomes: [] };
    const isUnaffected = new Set(
      freeJob(job, this.handle.workspace)
        .checks.filter(({ tier }) => tiers && !tiers.includes(tier))
        .map(({ id }) => id),
    );
    const kept = this.#last?.outcomes.filter(({ id }) => isUnaffected.has(id)) ?? [];
    return { ...verdict, outcomes: [...verdict.outcomes, ...kept] };
  }

  async #ask(job: Job, listeners: Listeners): Promise<Verdict> {
    if (!this.#client?.child.isOpen) {
      await this.#client?.child.close();
      this.#client = new LoopClient(this.handle.directory, this.env, { isWatch: true });
    }
    return this.#client.ask(job, listeners);
  }
}
