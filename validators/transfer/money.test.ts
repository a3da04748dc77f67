import { formatCents, parseAmount } from '@workspace/src/money.ts';
import { expect, test } from 'vitest';

test('an amount becomes whole cents', () => {
  expect(['19.99', '0.1', '4.35', '250'].map(parseAmount)).toEqual([1999, 10, 435, 25_000]);
});

test.each(['0', '-5', '1.005', 'ten'])('%s is not an amount', (text) => {
  expect(parseAmount(text)).toBeUndefined();
});

test('cents are shown as dollars', () => {
  expect(formatCents(123_405)).toBe('$1,234.05');
});
