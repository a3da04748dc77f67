import { isDeepStrictEqual } from 'node:util';
import type { Problem } from './parse/problems.js';
import type { Assertion, Contract, ContractFile } from './schemas/contract.js';

export type LoadedContract = ContractFile & { file: string };

/**
 * Makes one contract of an `eval` list. An id that an earlier file has becomes `2.E1`, so appending a file renames
 * nothing. An assertion that a later file repeats word for word stays one assertion.
 */
export function mergeContracts(
  files: (LoadedContract | undefined)[],
  increments: number,
  problems: Problem[],
): (Contract & { file: string }) | undefined {
  const first = files.find(Boolean);
  if (!first) return undefined;
  const last = Math.max(increments, 1);
  const merged = { ...first, routes: [...new Set(files.flatMap((file) => file?.routes ?? []))] };
  const assertions: Assertion[] = [];
  const evaluationRules: Contract['evaluationRules'] = {};
  for (const [index, file] of files.entries()) {
    const earlier = files.slice(0, index).flatMap((each) => each?.assertions ?? []);
    for (const assertion of file?.assertions ?? []) {
      const increment = files.length > 1 ? index + 1 : Math.min(assertion.increment ?? last, last);
      if ((assertion.increment ?? increment) !== increment) {
        const reason = files.length > 1 ? `its file is that of increment ${increment}` : `the last is ${last}`;
        const message = `${assertion.id} has "increment" ${assertion.increment}, but ${reason}.`;
        problems.push({ ...assertion.source, message, remedy: 'Correct "increment", or remove it.' });
      }
      const sameId = earlier.filter(({ id }) => id === assertion.id);
      const content = (each: typeof assertion): object => ({ ...each, source: null, increment: null });
      if (sameId.some((each) => isDeepStrictEqual(content(each), content(assertion)))) continue;
      const id = sameId.length > 0 ? `${increment}.${assertion.id}` : assertion.id;
      assertions.push({ ...assertion, id, increment });
    }
    for (const [key, rule] of Object.entries(file?.evaluationRules ?? {})) {
      const differs = Object.hasOwn(evaluationRules, key) && !isDeepStrictEqual(evaluationRules[key], rule);
      evaluationRules[differs ? `${key} (increment ${index + 1})` : key] = rule;
    }
  }
  return { ...merged, evaluationRules, assertions };
}
