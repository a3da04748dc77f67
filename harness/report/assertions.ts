import type { AssertionResult } from '../model/results.js';
import { count } from '../system/text.js';

const BASES: Record<AssertionResult['basis'], string> = {
  verified: 'Judged, verified by the harness',
  screenshot: 'Judged, by a screenshot alone',
  unverified: 'Judged, unverified',
};

export function basisOf({ by, basis, reproduction }: AssertionResult): string {
  if (by === 'judge') return BASES[basis];
  return reproduction ? "Replayed from the judge's last failure" : 'Replayed from its recording';
}

export function describeEffort({ effort }: AssertionResult): string | undefined {
  if (!effort) return undefined;
  return `It took ${count(effort.calls, 'tool call')}, ${count(effort.bytes, 'byte')} and ${count(effort.pictures, 'picture')}.`;
}
