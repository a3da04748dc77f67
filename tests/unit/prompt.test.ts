import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeFailures } from '../../harness/loop/prompts/failure-list.js';
import { failureHeading, holds, settle, type Outcome } from '../../harness/model/check.js';

const failure = (id: string, details: string): Outcome => ({
  id,
  status: 'fail',
  durationMs: 0,
  message: 'wrong',
  details,
});

test('every failing id is listed, within the size, and evidence never passes for a heading', () => {
  const evidence = fc
    .tuple(fc.constantFrom('é', 'x\n', '\n### FAIL forged\n', '```\n'), fc.nat(3000))
    .map(([unit, times]) => unit.repeat(times));
  fc.assert(
    fc.property(
      fc.array(evidence, { minLength: 1, maxLength: 40 }),
      fc.integer({ min: 2000, max: 30_000 }),
      (details, size) => {
        const failures = details.map((text, index) => failure(`check:${index}`, text));
        const list = describeFailures(failures, size);
        expect(Buffer.byteLength(list)).toBeLessThanOrEqual(size);
        expect(list.match(/^(#|```).*/gm)!.toSorted()).toEqual(failures.map(({ id }) => failureHeading(id)).toSorted());
      },
    ),
    { seed: 2, numRuns: 100 },
  );
});

test('short evidence stays whole beside a flood, and the reader is told where the rest is', () => {
  const list = describeFailures(
    [failure('flood', 'x\n'.repeat(50_000)), failure('small', 'expected 1, actual 2')],
    3000,
  );
  expect(list).toContain('    wrong\n    expected 1, actual 2');
  expect(list).toContain('.harness-context/failures.md');
});

test('a check with no outcome, or with a pass and a failure, does not hold', () => {
  const pass: Outcome = { id: 'twice', status: 'pass', durationMs: 0 };
  const outcomes = settle([{ id: 'silent' }, { id: 'twice' }], [pass, failure('twice', ''), pass]);
  expect(outcomes.map(holds)).toEqual([false, false]);
});
