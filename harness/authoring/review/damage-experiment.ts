import path from 'node:path';
import type { Job } from '../../job/job.js';
import { count, firstFew } from '../../system/text.js';
import type { ScratchRun } from './scratch-run.js';
import type { PlacedDamage } from './damage/damage.js';
import { planDamage } from './damage/plan.js';
import { firstFailures, stagesOf, tryDamage, type DamageResult } from './damage/trial.js';
import { findingsOf, type ReviewFinding } from './finding.js';
import { untriedBehaviourChecks } from './untried-checks.js';
import type { Reference } from './reference-experiment.js';

const { fault, warning, note, untried } = findingsOf('damage');

/** Breaks a solution in one small way after another, and says which of them the checks notice. */
export async function* tryDamages(
  job: Job,
  scratch: ScratchRun,
  reference: Reference,
  seed: Map<string, string>,
  most: number,
): AsyncGenerator<ReviewFinding> {
  const { damage, unreached } = planDamage(job.spec, scratch.workspace, reference.files, seed);
  if (unreached.length > 0) {
    const message = `Nothing in the app leads to these, so they were not damaged: ${firstFew(unreached, 5)}.`;
    yield untried('unreached', message);
  }
  if (damage.length === 0)
    return yield untried('no-damage', 'The solution has no source in which a way to break it is known.');

  const stages = stagesOf(job, reference.verdict);
  const chosen = damage.slice(0, most);
  const results: DamageResult[] = [];
  for (const each of chosen) {
    results.push(await tryDamage(scratch, stages, each));
    yield findingOf(each, results.at(-1)!, reference, untriedBehaviourChecks(job).length > 0);
  }
  const noticed = results.filter(({ verdict }) => verdict === 'noticed').length;
  // A check that fails from now on, whatever the app is like, would seem to have noticed everything.
  const ids = results.some(({ verdict }) => verdict !== 'unnoticed')
    ? (await firstFailures(scratch, stages)).map(({ id }) => id)
    : [];
  if (ids.length > 0) {
    const message = 'With all damage undone, these checks fail. What they noticed above proves nothing.';
    const remedy = 'Make them independent of what an earlier validation left, and of chance.';
    return yield fault('unrepeatable', message, remedy, { ids });
  }
  yield note('damage', `The checks noticed ${noticed} of ${count(chosen.length, 'damaged version')}.`);
  if (damage.length <= most) return;
  const message = `Damage was left untried in ${count(damage.length - most, 'more place')}.`;
  yield untried('more-damage', message, 'Raise --max-damage.');
}

function findingOf(
  damage: PlacedDamage,
  { verdict, ids }: DamageResult,
  { folder }: Reference,
  hasMore: boolean,
): ReviewFinding {
  const { kind, effect, line } = damage;
  const place = { file: path.join(folder, damage.file), line };
  if (verdict === 'noticed') return note(kind, `Noticed that ${effect}, by ${firstFew(ids, 1)}.`, undefined, place);
  if (verdict === 'unclear') {
    const why =
      ids.length > 0 ? `${firstFew(ids, 2)} refuses the edit even when it is harmless` : 'a check gave no result';
    return untried(kind, `Unknown whether a check notices that ${effect}: ${why}.`, undefined, place);
  }
  if (!hasMore) return fault(kind, `No check notices that ${effect}.`, 'Add a check that depends on it.', place);
  const remedy = 'The judge may. Run the spec once so that its passes are recorded, and review again.';
  return warning(kind, `No check that was tried notices that ${effect}.`, remedy, place);
}
