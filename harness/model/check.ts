import type { z } from 'zod';
import type { outcomeSchema } from './outcome-schema.js';

/** The group of checks that a tier plans, such as `static` or `commands`. */
export type TierName = string;

export const CLEAN_ROOM_ID = 'harness:clean-room';
export const ORIGINAL_TESTS_ID = 'harness:original-tests';
export const PROOF_ID = 'harness:proof';

export interface Hideable {
  hidden?: boolean;
  /** All that the agent is told when a hidden check fails. */
  hint?: string;
}

export function hiddenFields({ hidden, hint }: Hideable): Hideable {
  return hidden || hint ? { hidden, hint } : {};
}

export interface Source {
  file: string;
  line: number;
}

/** One assertion, known before anything runs. */
export interface Check extends Hideable {
  id: string;
  tier: TierName;
  /** What must hold, as the agent is told. Two checks with the same id and description are the same check. */
  description: string;
  /** The start of `description`, where it names a page. Checks that differ only in this are stated together. */
  about?: string;
  /** Keeps two of the user's tests with one title from counting as one check stated twice. */
  ordinal?: number;
  /** It can fail on a secret or an ignored file, which no commit or recorded turn holds. */
  seesUncommitted?: true;
  source?: Source;
}

export type Outcome = z.output<typeof outcomeSchema>;
export type Attachment = NonNullable<Outcome['attachments']>[number];
export type Diagnostics = NonNullable<Outcome['diagnostics']>;
export type Period = NonNullable<Outcome['period']>;

export const SERVER_OUTPUT = 'The server printed';
export const BROWSER_ERRORS = 'Errors in the browser';

/** What a check found wrong. */
export interface Defect {
  message: string;
  details?: string;
  detailsForAgent?: string;
  diagnostics?: Diagnostics;
  attachments?: Attachment[];
}

/** Joins an id's parts. Line breaks and other control characters are escaped, so that an id is always one line. */
export function checkId(...parts: string[]): string {
  return parts.join(':').replace(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1));
}

export function outcomeOf(id: string, defect: Defect | undefined, durationMs: number): Outcome {
  return { id, status: defect ? 'fail' : 'pass', durationMs, ...defect };
}

export function notRun(id: string, reason: string): Outcome {
  return { id, status: 'not-run', durationMs: 0, message: `Not run: ${reason}.` };
}

export function holds({ status }: Outcome): boolean {
  return status === 'pass' || status === 'advisory';
}

export function failed({ status }: Outcome): boolean {
  return status === 'fail' || status === 'flaky';
}

export function earnsRepair(outcome: Outcome): boolean {
  return outcome.status === 'fail' && !outcome.beyondRepair;
}

/** Exactly one outcome a check, in the plan's order. No outcome is never a pass, and of two the worse one counts. */
export function settle(
  checks: Pick<Check, 'id'>[],
  outcomes: Outcome[],
  reason = 'the check gave no result',
): Outcome[] {
  const rank = ({ status }: Outcome): number => ['pass', 'advisory', 'not-run', 'flaky', 'fail'].indexOf(status);
  // Of equals, the first has the evidence that matters.
  const worst = new Map(
    outcomes
      .toReversed()
      .toSorted((a, b) => rank(a) - rank(b))
      .map((outcome) => [outcome.id, outcome]),
  );
  return checks.map(({ id }) => worst.get(id) ?? notRun(id, reason));
}

/** An outcome's evidence as text, for a test's failure, the terminal and the repair prompt. */
export function evidenceOf({ message, details, diagnostics = {}, attachments = [] }: Defect | Outcome): string {
  const seen = Object.entries(diagnostics).map(([title, text]) => `${title}:\n${text.replace(/^(?=.)/gm, '  ')}`);
  return [message, details, ...seen, ...attachments.map(({ name, path }) => `${name}: ${path}`)]
    .filter(Boolean)
    .join('\n');
}

/** The passes that wait for a person, with their evidence. */
export function describeUnapproved(outcomes: Outcome[]): string | undefined {
  const waiting = outcomes.filter(({ needsApproval }) => needsApproval);
  const entries = waiting.map((outcome) => `${outcome.id}: ${evidenceOf(outcome).replaceAll('\n', '\n  ')}`);
  return entries.length > 0
    ? ['Nothing verifies these passes, so a person must decide:', ...entries].join('\n')
    : undefined;
}

/** The line that names a failing check in a repair prompt. A replayed turn looks for it. */
export function failureHeading(id: string): string {
  return `### FAIL ${id}`;
}
