import { firstFew } from '../system/text.js';
import type { Result } from '../verdict/comparison.js';
import type { Report } from './report.js';

export const RESULT_LABELS = new Map<Result, string>([
  ['newly-passes', 'newly passes'],
  ['broke', 'broke'],
  ['new-failure', 'new failure'],
  ['still-fails', 'still fails'],
  ['flaky', 'flaky'],
  ['still-passes', 'still passes'],
]);

/** A line for each way in which the checks compare with the starting tree. */
export function describeComparison({ comparison }: Pick<Report, 'comparison'>): string[] {
  return [...RESULT_LABELS].flatMap(([result, label]) => {
    const ids = (comparison ?? []).filter((row) => row.result === result).map(({ id }) => id);
    return ids.length > 0 ? `${label}: ${firstFew(ids, result === 'still-passes' ? 2 : 5)}` : [];
  });
}
