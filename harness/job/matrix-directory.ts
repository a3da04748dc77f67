import { existsSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { HTML_FILE } from '../report/cross-run-logs.js';
import { matrixPage } from '../report/html/matrix-page.js';
import { matrixSummaryOf, type MatrixSummary } from '../report/matrix-summary.js';
import { reportOf, type Report } from '../report/report.js';
import { trialResultOf, type TrialResult } from '../report/trial-result.js';
import type { Trial } from '../spec/trials.js';
import { readEvents } from '../store/event-log.js';
import { FORMAT_VERSION } from '../store/events.js';
import { findRun, labelOf, listRuns, MATRIX_FILE } from '../store/find-run.js';
import { argsAfterMove } from '../store/moved-project.js';
import { DIGEST_PREFIX, haveSameChecks, isRetiredDigest } from '../store/plan.js';
import { stateOf } from '../store/reduce.js';
import { Abort } from '../system/abort.js';
import { digestOf } from '../system/cache.js';
import { bestEffort, readJson } from '../system/errors.js';
import { firstFew, slug } from '../system/text.js';
import { argsOf, refuseMaskedLines } from './cli-args.js';
import { redactorFor } from './environments.js';
import type { Job } from './job.js';
import { checksDigestOf, planOf } from './plan.js';
import { newRunFolder } from './run-directory.js';

export const SUMMARY_PAGE = 'summary.html';

const recordSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  specName: z.string(),
  digest: z.string(),
  trials: z.array(z.object({ name: z.string(), cell: z.string(), number: z.number() })),
  /** The arguments of `harness run` that repeat it. */
  args: z.array(z.string()),
  /** Where it was when they were stored. */
  directory: z.string().optional(),
});

export type MatrixRecord = z.output<typeof recordSchema>;

export function readMatrix(directory: string): MatrixRecord | undefined {
  const record = readJson(path.join(directory, MATRIX_FILE), recordSchema);
  return record && { ...record, args: argsAfterMove(record.args, record.directory ?? directory, directory) };
}

/** Trials with two digests cannot be compared. An agent's program and variables may change, to fix an abort. */
export function matrixDigestOf(job: Job): string {
  const cells = job.matrix?.cells.map(({ name, generator: { provider, model, repairModel }, skills }) => [
    name,
    provider,
    model,
    repairModel,
    skills.map((skill) => skill.name),
  ]);
  return DIGEST_PREFIX + digestOf([checksDigestOf(job), job.maxAttempts, job.spec.budget, cells]);
}

/** Where the stored digest is a retired one, the plan that each trial started with decides. */
function isSameMatrix(job: Job, { digest, trials }: MatrixRecord, directory: string): boolean {
  if (!isRetiredDigest(digest)) return digest === matrixDigestOf(job);
  const now = planOf(job, directory);
  const limitsOf = ({ maxAttempts, policy }: typeof now): string => JSON.stringify([maxAttempts, policy.budget]);
  return trials
    .flatMap(({ name }) => readEvents(path.join(directory, name)))
    .filter((event) => event.type === 'run-started')
    .every((stored) => haveSameChecks(stored, now) && limitsOf(stored) === limitsOf(now));
}

/** The folder that holds a run directory for each trial: that of the matrix which the job continues, or a new one. */
export function matrixDirectoryFor(job: Job): string {
  refuseMaskedLines(job);
  const { spec, matrix } = job;
  const label = `${slug(spec.name)}-matrix`;
  const digest = matrixDigestOf(job);
  const earlier = listRuns([spec.runs]).filter((run) => labelOf(run) === label);
  const directory = job.continue ? findRun(job.continue, earlier) : newRunFolder(spec, label);
  const known = readMatrix(directory);
  if (job.continue && (known ? !isSameMatrix(job, known, directory) : labelOf(directory) !== label)) {
    const cause = known
      ? 'ran with another brief, budget, checks, models or skills, so its trials could not be compared'
      : 'is no matrix';
    throw new Abort('bad-spec', `${directory} ${cause}.\nLeave out --continue to start a new one.`);
  }
  const planned = new Set(matrix?.trials.map(({ name }) => name));
  const dropped = (known?.trials ?? []).map(({ name }) => name).filter((name) => !planned.has(name));
  if (dropped.length > 0) {
    throw new Abort(
      'bad-spec',
      `${directory} also has ${firstFew(dropped, 5)}, which its summary would lose.\nAsk for the same trials or more, or leave out --continue to start a new one.`,
    );
  }
  const args = redactorFor(process.env, spec).redactValues(argsOf(job));
  const record = {
    formatVersion: FORMAT_VERSION,
    specName: spec.name,
    digest,
    trials: matrix?.trials,
    args,
    directory,
  };
  writeFileAtomic.sync(path.join(directory, MATRIX_FILE), `${JSON.stringify(record, null, 2)}\n`);
  return directory;
}

/** How a trial's first cycle ended. What a person does with it afterwards is no part of the trial. */
export function storedReport(directory: string, { name }: Trial): Report | undefined {
  const events = bestEffort(() => readEvents(path.join(directory, name)))?.filter(({ cycle }) => cycle === 1) ?? [];
  const state = events.length > 0 ? stateOf(events) : undefined;
  return state?.finished && reportOf(state, state.finished);
}

export function storedSummary(directory: string, { specName, trials }: MatrixRecord): MatrixSummary {
  const results = trials.flatMap((trial): TrialResult[] => {
    const report = storedReport(directory, trial);
    return report ? [trialResultOf(trial, report)] : [];
  });
  return matrixSummaryOf(specName, trials, results);
}

export function writeSummary(directory: string, summary: MatrixSummary): void {
  writeFileAtomic.sync(path.join(directory, 'summary.json'), `${JSON.stringify(summary, null, 2)}\n`);
  const linked = summary.trials
    .map(({ name }) => name)
    .filter((name) => existsSync(path.join(directory, name, HTML_FILE)));
  writeFileAtomic.sync(path.join(directory, SUMMARY_PAGE), matrixPage(summary, linked));
}
