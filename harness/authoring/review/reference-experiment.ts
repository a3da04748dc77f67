import type { Job } from '../../job/job.js';
import { evidenceOf, failed, holds } from '../../model/check.js';
import type { Verdict } from '../../report/verdict.js';
import { cleanRoomSetup } from '../../spec/spec.js';
import { clip, count, indent } from '../../system/text.js';
import { copyFolder } from '../../workspace/seed.js';
import type { ScratchRun } from './scratch-run.js';
import { findingsOf, type ReviewFinding } from './finding.js';

const { fault, note } = findingsOf('reference');
const MAX_SHOWN = 5;

export interface Reference {
  folder: string;
  files: string[];
  verdict: Verdict;
}

/** Runs the checks on a fresh copy of a solution, and returns it if they pass. */
export async function* tryReference(
  { spec }: Job,
  scratch: ScratchRun,
  folder: string,
): AsyncGenerator<ReviewFinding, Reference | undefined> {
  const files = await copyFolder(folder, scratch.workspace);
  const remedy = 'Fix the solution, or the check if it asks too much. Files that git ignores were not copied.';
  const broken = await scratch.prepare(files, folder, cleanRoomSetup(spec));
  if (broken) return void (yield fault('reference-fails', broken, remedy));

  const verdict = await scratch.check();
  const { outcomes } = verdict;
  if (outcomes.every(holds)) {
    yield note('reference-passes', `A fresh copy of the solution passes ${count(outcomes.length, 'check')}.`);
    return { folder, files, verdict };
  }
  const failing = outcomes.some(failed) ? outcomes.filter(failed) : outcomes.filter((outcome) => !holds(outcome));
  const evidence = failing
    .slice(0, MAX_SHOWN)
    .map((outcome) => `${outcome.id}\n${indent(clip(evidenceOf({ ...outcome, attachments: [] }), 600), 2)}`);
  const message = [`The solution fails ${count(failing.length, 'check')}.`, ...evidence].join('\n');
  return void (yield fault('reference-fails', message, remedy, { ids: failing.map(({ id }) => id) }));
}
