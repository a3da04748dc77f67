import { expect, test } from 'vitest';
import { choose, withoutDependants } from '../../harness/tiers/choose.js';
import { resultOf, withBefore } from '../../harness/verdict/comparison.js';
import { afterRepeats } from '../../harness/verdict/repeats.js';

const outcome = (status, id = 'a') => ({ id, status, durationMs: 0, message: status });

test.each([
  ['fail', 'pass', 'newly-passes'],
  ['pass', 'pass', 'still-passes'],
  ['pass', 'fail', 'broke'],
  ['fail', 'fail', 'still-fails'],
  ['not-run', 'pass', 'passes'],
  ['not-run', 'fail', 'fails'],
  ['advisory', 'pass', 'passes'],
  ['fail', 'advisory', 'still-fails'],
  ['fail', 'not-run', 'not-run'],
  ['fail', 'flaky', 'flaky'],
])('%s before and %s after is "%s"', (before, after, result) => {
  expect(withBefore([outcome(after)], [outcome(before), outcome('fail', 'other')]).map(resultOf)).toEqual([result]);
});

test.each([
  ['+++++', '', 'advisory'],
  ['+-', '++++++++++', 'fail'],
  ['+-', '++-', 'advisory'],
  ['+-', '----------', 'fail'],
  ['+-', '', 'fail'],
  ['-----', '+-', 'fail'],
  ['', '+-', 'flaky'],
])('a flaky check that repeats as "%s", and as "%s" on the starting tree, ends as %s', (now, before, status) => {
  const runs = (signs: string) => [...signs].map((sign) => outcome(sign === '+' ? 'pass' : 'fail'));

  expect(afterRepeats(outcome('flaky'), runs(now), runs(before)).status).toBe(status);
});

const checks = (paid = '') =>
  [
    { id: 'file' },
    { id: 'build', prepares: true },
    { id: 'unit' },
    { id: 'server', prepares: true },
    { id: 'page' },
    { id: 'claim', cost: 'model' },
    { id: 'ledger', needs: ['claim'] },
  ].map((check) => (check.id === paid ? { ...check, cost: 'funds' } : check)) as never[];

test.each([
  ['file', '', [], 'file'],
  ['page', '', [], 'build server page'],
  ['ledger', '', [], 'build server claim ledger'],
  ['page ledger', 'claim', [], 'build server page'],
  ['unit page', 'server', [], 'build unit'],
  ['page', 'server', ['funds'], 'build server page'],
])('choosing "%s", where "%s" costs money and %j is allowed, runs "%s"', (ids, paid, allowed, chosen) => {
  expect(choose(checks(paid), ids.split(' '), allowed as never).map(({ id }) => id)).toEqual(chosen.split(' '));
});

test('a check is left out with what it needs', () => {
  expect(withoutDependants(checks(), ({ id }) => id === 'claim').at(-1)!.id).toBe('page');
});
