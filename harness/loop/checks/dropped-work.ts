import { CLEAN_ROOM_ID, outcomeOf, type Outcome } from '../../model/check.js';
import { withheldMatcher } from '../../spec/withheld.js';
import { firstLines } from '../../system/text.js';
import type { Listing } from '../../workspace/shipped-files.js';
import type { Run } from '../context.js';

/** Fails the clean room if the workspace has a change that the commit, or the delivered branch, would lack. */
export function checkNothingDropped({ job: { spec }, workspace }: Run, shipped: Listing): Outcome | undefined {
  const isWithheld = spec.seed?.from.kind === 'project' ? withheldMatcher(spec) : (): boolean => false;
  const withheld = shipped.files.filter((file) => shipped.touched?.has(file) && isWithheld(file));
  const reasons = [
    ...workspace.uncommittable(shipped),
    ...withheld.map((file) => `${file} is the name of one of the spec's own files. Give it another, or remove it.`),
  ];
  if (reasons.length === 0) return undefined;
  const message = 'Some of the work cannot be committed, and the result would lack it.';
  return outcomeOf(CLEAN_ROOM_ID, { message, details: firstLines(reasons, 20) }, 0);
}
