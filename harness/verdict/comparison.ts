import type { Outcome } from '../model/check.js';

/** What a check says about the change. `passes` and `fails` are for one that was not run on the starting tree. */
export type Result =
  'newly-passes' | 'still-passes' | 'passes' | 'broke' | 'still-fails' | 'new-failure' | 'fails' | 'flaky' | 'not-run';

/** A row of `comparison` in `report.json`. */
export interface Compared {
  id: string;
  before: Outcome['before'] | null;
  after: Outcome['status'];
  result: Result;
}

const RESULTS: Record<'pass' | 'fail' | 'absent' | 'unknown', Record<'pass' | 'fail', Result>> = {
  fail: { pass: 'newly-passes', fail: 'still-fails' },
  pass: { pass: 'still-passes', fail: 'broke' },
  absent: { pass: 'passes', fail: 'new-failure' },
  unknown: { pass: 'passes', fail: 'fails' },
};

export function resultOf({ before, status, isFlaky }: Pick<Outcome, 'before' | 'status' | 'isFlaky'>): Result {
  if (isFlaky || status === 'flaky') return 'flaky';
  if (status === 'not-run') return 'not-run';
  return RESULTS[before ?? 'unknown'][status === 'pass' ? 'pass' : 'fail'];
}

export function compare(outcome: Outcome): Compared {
  return { id: outcome.id, before: outcome.before ?? null, after: outcome.status, result: resultOf(outcome) };
}

/** Gives each outcome what its check did on the starting tree, where that is known. */
export function withBefore(outcomes: Outcome[], onStartingTree: Outcome[]): Outcome[] {
  const before = new Map(onStartingTree.map(({ id, status }) => [id, status]));
  return outcomes.map((outcome) => {
    const status = before.get(outcome.id);
    return status === 'pass' || status === 'fail' ? { ...outcome, before: status } : outcome;
  });
}

export function idsWith(result: Result, outcomes: Outcome[]): string[] {
  return outcomes.filter((outcome) => resultOf(outcome) === result).map(({ id }) => id);
}
