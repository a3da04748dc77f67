import { distance } from 'fastest-levenshtein';
import { originOf } from './document.js';
import type { Problem } from './problems.js';

/** hedera-harness does not know these, so no file written for it has a key of its own beneath them. */
const ONLY_OURS = /^(requests|ledger)$/i;
/** Nothing is checked less for the lack of one of these. */
const LABELS = ['name', 'description', 'purpose', 'journey', 'template', 'version', 'prd'];
/** Where one of these is unknown, it is a check in the wrong place. */
const CHECKS = /^(visibleText|selectors|requiredFiles|forbiddenFiles|failOnFiles)$/i;

/** hedera-harness ignores the keys that it does not know in a validator or a contract. They go to `ignored`. */
export function allowOwnKeys(value: unknown, ignored: Problem[]): void {
  const origin = originOf(value);
  if (!origin || origin.ignored) return;
  origin.ignored = ignored;
  for (const [key, child] of Object.entries(value as object)) if (!ONLY_OURS.test(key)) allowOwnKeys(child, ignored);
}

export function simplified(key: string): string {
  return key.toLowerCase().replace(/[-_\s]/g, '');
}

/** Whether ignoring `key` could drop a check. This is stricter than a suggestion: "notes" is no slip for "routes". */
export function mayBeACheck(key: string, meant: string | undefined, hasMeant: boolean): boolean {
  if (CHECKS.test(key)) return true;
  if (meant === undefined || LABELS.includes(meant)) return false;
  const [written, ours] = [simplified(key), simplified(meant)];
  const isShuffled = [...written].toSorted().join('') === [...ours].toSorted().join('');
  // Beside "command", a "comment" is what it says.
  return isShuffled || distance(written, ours) <= (hasMeant ? 1 : Math.max(1, written.length / 3));
}
