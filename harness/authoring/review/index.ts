import path from 'node:path';
import type { Job } from '../../job/job.js';
import type { Environment } from '../../system/environment.js';
import { makeScratch, remove } from '../../system/scratch.js';
import { ScratchRun } from './scratch-run.js';
import { reviewCoverage } from './coverage.js';
import { tryDamages } from './damage-experiment.js';
import { findingsOf, type ReviewFinding } from './finding.js';
import { untriedChecks } from './untried-checks.js';
import { tryReference } from './reference-experiment.js';
import { trySeed } from './seed-experiment.js';
import { reviewStrength } from './strength.js';
import { reviewWiring } from './wiring.js';

export interface ReviewOptions {
  experiments: boolean;
  /** The folder of a solution. */
  reference?: string;
  maxDamage: number;
  env: Environment;
  signal: AbortSignal;
  /** Called before a slow step. */
  onStep(step: string): void;
}

export async function* review(job: Job, options: ReviewOptions): AsyncGenerator<ReviewFinding> {
  yield* reviewWiring(job);
  yield* reviewCoverage(job.spec);
  yield* reviewStrength(job.spec);
  if (options.experiments) yield* experiments(job, options);
  else yield findingsOf('seed').untried('experiments', 'No check was run, as --no-experiments asks.');
}

async function* experiments(job: Job, options: ReviewOptions): AsyncGenerator<ReviewFinding> {
  const { reference: folder, maxDamage, env, signal, onStep } = options;
  const ids = untriedChecks(job).map(({ id }) => id);
  if (ids.length > 0) {
    const message = "These need a judge's recording, a real ledger or an agent's change, and are in no experiment:";
    yield findingsOf('seed').untried('checks', message, undefined, { ids });
  }
  const scratchFolder = makeScratch('review');
  let scratch = new ScratchRun(job, path.join(scratchFolder, 'seed'), env, signal);
  try {
    const seed = new Map<string, string>();
    onStep('checking the seed, where a page that lacks its text is waited for');
    yield* trySeed(job, scratch, seed);
    if (!folder) {
      const message = 'Whether the checks can be passed, and what damage they miss, takes a solution.';
      const remedy = "Give --workspace DIR, such as a passed run's.";
      return yield findingsOf('reference').untried('reference', message, remedy);
    }
    await scratch.close();
    scratch = new ScratchRun(job, path.join(scratchFolder, 'solution'), env, signal);
    onStep('checking the solution');
    const reference = yield* tryReference(job, scratch, folder);
    if (!reference) yield findingsOf('damage').untried('damage', 'Only a solution that passes is damaged.');
    else if (maxDamage > 0) yield* tryDamages(job, scratch, reference, seed, maxDamage);
  } finally {
    await scratch.close();
    await remove(scratchFolder);
  }
}
