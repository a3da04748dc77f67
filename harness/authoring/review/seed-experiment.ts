import path from 'node:path';
import type { Job } from '../../job/job.js';
import { checkId, failed, holds, type Outcome } from '../../model/check.js';
import { NOTES_FILE } from '../../model/workspace-layout.js';
import { splitProtected } from '../../spec/changes.js';
import { isGlob, pathMatcher } from '../../spec/parse/path-pattern.js';
import { sourceOfKey, withRoot, type Spec } from '../../spec/spec.js';
import { seedFolder } from '../../spec/withheld.js';
import { fileDigest } from '../../system/disk.js';
import { seedWorkspace } from '../../workspace/seed.js';
import type { ScratchRun } from './scratch-run.js';
import { isPlainFile } from './damage/sources.js';
import { findingsOf, type ReviewFinding } from './finding.js';
import { untriedBehaviourChecks } from './untried-checks.js';

const { fault, warning, note } = findingsOf('seed');

/** Runs the checks on the untouched seed. `digests` gets each of its files. */
export async function* trySeed(
  job: Job,
  scratch: ScratchRun,
  digests: Map<string, string>,
): AsyncGenerator<ReviewFinding> {
  const { spec } = job;
  const source = sourceOfKey(spec, 'seed');
  const { files } = await seedWorkspace(spec.seed!, source, scratch.workspace, scratch.host);
  for (const file of files.filter((each) => isPlainFile(scratch.workspace, each)))
    digests.set(file, fileDigest(path.join(scratch.workspace, file)));
  const broken = await scratch.prepare(
    files,
    seedFolder(spec),
    withRoot([...spec.seed!.preflight, ...spec.baseline], spec),
  );
  if (broken) return yield fault('seed-broken', broken, 'A run would stop here. Fix the seed or the command.', source);

  const { outcomes } = await scratch.check();
  const ids = outcomes.filter(holds).map(({ id }) => id);
  if (ids.length < outcomes.length) {
    const failing = outcomes.filter(failed).length;
    const tally = `On the untouched seed, ${failing} of ${outcomes.length} checks fail`;
    const held = outcomes.length - failing - ids.length;
    const passing = ids.length > 0 ? `These ${ids.length} already pass:` : 'None passes.';
    yield note('seed-fails', `${tally}${held > 0 ? `, and hold back ${held}` : ''}. ${passing}`, undefined, { ids });
    return yield* unwritableRequiredFiles(spec, outcomes);
  }
  const message = `Every check that was tried passes on the untouched seed`;
  const remedy = 'Add a check for something that the brief asks for and the seed lacks.';
  const needsChange = spec.review.some(({ mustContain, order }) => mustContain.length + order.length > 0);
  yield needsChange || untriedBehaviourChecks(job).length > 0
    ? warning(
        'seed-passes',
        `${message}. Only those that were not tried could detect whether any work was done.`,
        remedy,
        { ids },
      )
    : fault('seed-passes', `${message}, so the spec cannot detect whether any work was done.`, remedy, { ids });
}

/** A file that the seed lacks, and that the agent may not write. */
function unwritableRequiredFiles(spec: Spec, outcomes: Outcome[]): ReviewFinding[] {
  const isProtected = pathMatcher(spec.protectedPaths.filter((entry) => splitProtected(entry).file === entry));
  const isAllowed = (file: string): boolean => spec.allowedPaths.length === 0 || pathMatcher(spec.allowedPaths)(file);
  const holdsAllowed = (file: string): boolean => spec.allowedPaths.some((entry) => entry.startsWith(`${file}/`));
  const failing = new Set(outcomes.filter(failed).map(({ id }) => id));
  return [...new Set(spec.static.fileAssertions.required.map((rule) => rule.path))]
    .filter((file) => failing.has(checkId('required-file', file)))
    .filter((file) => !isGlob(file) && file !== NOTES_FILE)
    .filter((file) => isProtected(file) || !(isAllowed(file) || holdsAllowed(file)))
    .map((file) => {
      const key = isProtected(file) ? 'protectedPaths' : 'allowedPaths';
      const message = `${file} is required and not in the seed, and "${key}" forbids writing it.`;
      const remedy = 'No attempt could pass. Change one of the two rules.';
      return fault('cannot-pass', message, remedy, sourceOfKey(spec, key));
    });
}
