import { isBigInteger } from '../../spec/big-integer.js';
import { oneLine } from '../../system/text.js';
import { toJson } from './exact-json.js';

/**
 * Where `actual` lacks what `expected` has, if anywhere. An object may have more keys. A list may have more items, in
 * any order, but an empty one must be empty: it would otherwise check nothing.
 */
export function whatIsMissing(actual: unknown, expected: unknown, path = ''): string | undefined {
  const where = path || 'the JSON';
  const differs = `${where} is ${show(actual)}, not ${show(expected)}`;
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || (expected.length === 0 && actual.length > 0)) return differs;
    const index = firstUnmatched(actual, expected);
    return index < 0 ? undefined : `${where} has no item of its own for ${show(expected[index])}`;
  }
  if (isBigInteger(expected) || isBigInteger(actual)) return show(actual) === show(expected) ? undefined : differs;
  if (typeof expected !== 'object' || expected === null) return actual === expected ? undefined : differs;
  if (typeof actual !== 'object' || actual === null || Array.isArray(actual)) return differs;
  for (const [key, value] of Object.entries(expected)) {
    const found = Object.hasOwn(actual, key) ? Reflect.get(actual, key) : undefined;
    const missing = whatIsMissing(found, value, path ? `${path}.${key}` : key);
    if (missing) return missing;
  }
  return undefined;
}

/** Bipartite matching, since an item that fits two expectations can serve only one. */
function firstUnmatched(actual: unknown[], expected: unknown[]): number {
  const takenBy = new Map<number, number>();
  const assign = (wanted: number, tried: Set<number>): boolean =>
    actual.some((item, index) => {
      if (tried.has(index) || whatIsMissing(item, expected[wanted])) return false;
      tried.add(index);
      const holder = takenBy.get(index);
      if (holder !== undefined && !assign(holder, tried)) return false;
      takenBy.set(index, wanted);
      return true;
    });
  return expected.findIndex((_, wanted) => !assign(wanted, new Set()));
}

function show(value: unknown): string {
  return value === undefined ? 'missing' : oneLine(toJson(value), 200);
}
