import type { AssertionResult } from '../model/results.js';

const BASES: Record<AssertionResult['basis'], string> = {
  verified: 'Judged, verified by the harness',
  screenshot: 'Judged, by a screenshot alone',
  unverified: 'Judged, unverified',
};

export function basisOf({ by, basis, reproduction }: AssertionResult): string {
  if (by === 'judge') return BASES[basis];
  return reproduction ? "Replayed from the judge's last failure" : 'Replayed from its recording';
}
