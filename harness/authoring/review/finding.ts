import type { Source } from '../../model/check.js';

export interface ReviewFinding extends Partial<Source> {
  part: 'wiring' | 'oracle' | 'seed' | 'reference' | 'damage';
  rule: string;
  /** With a `fault`, the spec passes what it should not, or cannot pass. `untried` is what the review left open. */
  level: 'fault' | 'warning' | 'note' | 'untried';
  message: string;
  remedy?: string;
  /** The checks that it is about. */
  ids?: string[];
}

type Maker = (rule: string, message: string, remedy?: string, rest?: Partial<ReviewFinding>) => ReviewFinding;

/** For each level, a function that makes a finding of this part. */
export function findingsOf(part: ReviewFinding['part']): Record<ReviewFinding['level'], Maker> {
  const maker =
    (level: ReviewFinding['level']): Maker =>
    (rule, message, remedy, rest) => ({ part, level, rule, message, remedy, ...rest });
  return { fault: maker('fault'), warning: maker('warning'), note: maker('note'), untried: maker('untried') };
}
