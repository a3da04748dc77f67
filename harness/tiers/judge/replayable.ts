import type { Check } from '../../model/check.js';
import { isCurrent } from '../../spec/resources/recordings.js';
import type { Spec } from '../../spec/spec.js';
import { withoutDependants } from '../choose.js';
import { semanticId } from './outcome.js';

/** Leaves out the assertions that only a judge could grade, since they have no recording. */
export function replayable(checks: Check[], { contract }: Spec, recordings: Map<string, string>): Check[] {
  const unrecorded = (contract?.assertions ?? []).filter((each) => !isCurrent(recordings.get(each.id), each));
  const ids = new Set(unrecorded.map(semanticId));
  return withoutDependants(checks, ({ id }) => ids.has(id));
}
