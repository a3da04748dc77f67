import path from 'node:path';
import type { Job } from '../job/job.js';
import { storedReport } from '../job/matrix-directory.js';
import { jobOfTrial } from '../job/matrix.js';
import { unstartedReport } from '../report/report.js';
import { reachedVerdict, trialResultOf, type TrialResult } from '../report/trial-result.js';
import type { Verdict } from '../report/verdict.js';
import type { Trial } from '../spec/trials.js';
import type { Environment } from '../system/environment.js';
import type { Listeners } from './client.js';
import { launchLoop } from './launch.js';

/** Runs a trial in the matrix's folder, or resumes it. One that has its verdict is never run again. */
export async function launchTrial(
  job: Job,
  trial: Trial,
  directory: string,
  options: Listeners & { env: Environment },
): Promise<Verdict & { trial: TrialResult }> {
  const stored = storedReport(directory, trial);
  const verdict =
    stored && reachedVerdict(stored)
      ? { ending: stored.ending, outcomes: stored.checks, report: stored }
      : await launchLoop(
          { ...jobOfTrial(job, trial), directory: path.join(directory, trial.name), isOneCycle: true },
          options,
        );
  return { ...verdict, trial: trialResultOf(trial, verdict.report ?? unstartedReport(job.spec.file, verdict.ending)) };
}
