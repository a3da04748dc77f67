import { appendFileSync } from 'node:fs';
import { jobSummaryOf, jobSummaryOfMatrix } from '../../report/job-summary.js';
import type { MatrixSummary } from '../../report/matrix-summary.js';
import { unstartedReport } from '../../report/report.js';
import type { Verdict } from '../../report/verdict.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';

/** On GitHub Actions, adds to the job's summary. One that cannot be written must not cost the verdict. */
function append({ GITHUB_STEP_SUMMARY: file }: Environment, markdown: () => string): void {
  if (file) bestEffort(() => appendFileSync(file, markdown()));
}

export function writeJobSummary(env: Environment, specPath: string, { report, ending }: Verdict): void {
  append(env, () => jobSummaryOf(report ?? unstartedReport(specPath, ending)));
}

export function writeMatrixJobSummary(env: Environment, summary: MatrixSummary): void {
  append(env, () => jobSummaryOfMatrix(summary));
}
