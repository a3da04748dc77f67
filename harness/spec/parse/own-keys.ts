import { distance } from 'fastest-levenshtein';
import { originOf } from './document.js';
import type { Problem } from './problems.js';

/** hedera-harness does not know these, so no file written for it has a key of its own beneath them. */
const ONLY_OURS = /^(requests|ledger)$/i;
/** Nothing is checked less for the lack of one of these. */
const LABELS = ['name', 'description', 'purpose', 'journey', 'template', 'version', 'prd'];
/** Where one of these is unknown, or beneath an unknown key, it is a check in the wrong place. */
const CHECKS =
  /^(visibleText|selectors|(required|forbidden|failOn)Files|(json|file|text)Assertions|secretScan|redirectsTo|ledger|transactionType|topicMessage|\w+Transfer|contract(Result|Event))$/i;
/** Ordinary words, which are a check only with a value of our kind: a command may well be `required: true`. */
const CHECKS_BY_VALUE: [RegExp, (value: unknown) => boolean][] = [
  [/^(required|forbidden|patterns|routes)$|contains?$/i, (value) => typeof value === 'object' && value !== null],
  [/^(accessibility|phone|hide|hidden)$/i, (value) => String(value) === 'true'],
  [/^status(Code)?$/i, (value) => /^\d+$/.test(String(value))],
];
const MIN_ABBREVIATION = 5;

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

/** Whether an unknown key is one of our checks in the wrong place, or short for one of the `absent` keys. */
export function isMisplacedCheck(key: string, value: unknown, absent: string[]): boolean {
  const isShortFor = (ours: string): boolean => !LABELS.includes(ours) && simplified(ours).startsWith(simplified(key));
  return (
    namesACheck({ [key]: value }) ||
    CHECKS_BY_VALUE.some(([name, fits]) => name.test(key) && fits(value)) ||
    (key.length >= MIN_ABBREVIATION && absent.some(isShortFor))
  );
}

/** Whether it holds a route's or a contract's assertions, under another usual word. */
export function standsForAssertions(key: string, value: unknown): boolean {
  const hasStatements = Array.isArray(value) && value.some((item) => item?.statement);
  return /^expect(s|ations)?$/i.test(key) && (hasStatements || namesACheck(value));
}

function namesACheck(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value !== 'object' || value === null || seen.has(value)) return false;
  seen.add(value);
  return Object.entries(value).some(([key, child]) => CHECKS.test(key) || namesACheck(child, seen));
}

/** Whether `key` is a slip for a key that states a check. This is stricter than a suggestion: "notes" is no slip for "routes". */
export function isNearMiss(key: string, meant: string | undefined, hasMeant: boolean): boolean {
  if (meant === undefined || LABELS.includes(meant)) return false;
  const [written, ours] = [simplified(key), simplified(meant)];
  const isShuffled = [...written].toSorted().join('') === [...ours].toSorted().join('');
  // Beside "command", a "comment" is what it says.
  return isShuffled || distance(written, ours) <= (hasMeant ? 1 : Math.max(1, written.length / 3));
}
