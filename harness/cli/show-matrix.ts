import path from 'node:path';
import { argsOf } from '../job/cli-args.js';
import type { Job, Matrix } from '../job/job.js';
import { matrixDirectoryFor, SUMMARY_PAGE, writeSummary } from '../job/matrix-directory.js';
import { matrixSummaryOf } from '../report/matrix-summary.js';
import { matrixText } from '../report/matrix-text.js';
import { continueCommand } from '../report/next-command.js';
import { plainProgress } from '../report/progress-lines.js';
import { launchTrial } from '../runner/launch-trial.js';
import { EXIT_CODES } from '../store/events.js';
import { withRelativePaths } from '../system/text.js';
import { Limiter } from '../vitest/limiter.js';
import { writeMatrixJobSummary } from '../vitest/reporters/github.js';

/** Runs a spec's trials with their progress and their summary on the terminal, and returns the exit status. */
export async function showMatrix(job: Job, { trials, parallel }: Matrix, signal: AbortSignal): Promise<number> {
  const directory = matrixDirectoryFor(job);
  const slots = new Limiter();
  const print = (line: string): void => void process.stderr.write(`${withRelativePaths(line)}\n`);
  print(`${trials.length} trials, ${parallel} at a time, in ${directory}`);
  const results = await Promise.all(
    trials.map((trial) =>
      slots.use(parallel, async () => {
        const show = plainProgress(trial.name, print);
        const onProgress: typeof show = (progress) => void (progress.kind === 'note' && show(progress));
        const verdict = await launchTrial(job, trial, directory, { env: process.env, signal, onProgress });
        if (!verdict.report && signal.aborted) return [];
        print(`[${trial.name}] ${verdict.ending.kind}`);
        return [verdict.trial];
      }),
    ),
  );
  const summary = matrixSummaryOf(job.spec.name, trials, results.flat());
  writeSummary(directory, summary);
  writeMatrixJobSummary(process.env, summary);
  const again = continueCommand(argsOf(job), directory);
  console.log(`\n${matrixText(summary)}\n  summary    ${withRelativePaths(path.join(directory, SUMMARY_PAGE))}`);
  if (summary.exitCode === EXIT_CODES.infrastructure) console.log(`  the rest   ${withRelativePaths(again)}`);
  return signal.aborted ? EXIT_CODES.cancelled : summary.exitCode;
}
