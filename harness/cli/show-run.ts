import type { JobOptions } from '../job/job.js';
import { continuedTrial } from '../job/matrix.js';
import { prepareJob } from '../job/prepare.js';
import { summaryOf } from '../report/summary.js';
import type { LoopChild } from '../runner/child.js';
import { launchWarm } from '../runner/launch.js';
import { EXIT_CODES } from '../store/events.js';
import { Abort } from '../system/abort.js';
import { withRelativePaths } from '../system/text.js';
import { writeJobSummary } from '../vitest/reporters/github.js';
import { cancelOnSignals } from './signals.js';
import { terminalProgress } from './terminal.js';

/** Runs a spec with its progress and its summary on the terminal, and returns the exit status. */
export async function showRun(specPath: string, options: JobOptions, child?: LoopChild): Promise<number> {
  const { env } = process;
  const signal = cancelOnSignals();
  const { job: whole } = await prepareJob(specPath, options, env, signal);
  const job = whole instanceof Abort ? whole : (continuedTrial(whole) ?? whole);
  if (!(job instanceof Abort) && job.matrix)
    return (await import('./show-matrix.js')).showMatrix(job, job.matrix, signal);
  const progress = terminalProgress(job instanceof Abort ? '' : job.spec.name, process.stderr);
  const verdict = await launchWarm(job, { env, signal, child, onProgress: progress.show }).finally(progress.close);
  (verdict.report ? process.stdout : process.stderr).write(
    `${verdict.report ? '\n' : ''}${withRelativePaths(summaryOf(verdict))}\n`,
  );
  writeJobSummary(env, specPath, verdict);
  return EXIT_CODES[verdict.ending.kind];
}
