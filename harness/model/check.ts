import type { z } from 'zod';
import type { outcomeSchema } from './outcome-schema.js';

/** The group of checks that a tier plans, such as `static` or `commands`. */
export type TierName = string;

export const CLEAN_ROOM_ID = 'harness:clean-room';
export const ORIGINAL_TESTS_ID = 'harness:original-tests';
export const PROOF_ID = 'harness:proof';

/** Whether it is one of the harness's own checks, which follow the tiers. */
export function isFinalCheck({ id }: { id: string }): boolean {
  return [CLEAN_ROOM_ID, ORIGINAL_TESTS_ID, PROOF_ID].includes(id);
}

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

/** What running a check may spend: a model's tokens, or money on a real network. */
export type Cost = 'model' | 'funds';

export const FREE: Cost[] = [];
export const ANY_COST: Cost[] = ['model', 'funds'];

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
  /** The earlier checks without which it cannot run. */
  needs?: string[];
  /** Later checks may rely on what it leaves behind, so it runs whenever one of them does. */
  prepares?: true;
  /** Absent if it is free. */
  cost?: Cost;
  /** It was discovered, so it need not pass, and must not get worse. */
  mayStillFail?: true;
  /** The starting tree does not have it. */
  isNew?: true;
  /** It is of a server that is already up, and so says nothing of any other tree. */
  isExternal?: true;
  /** It is a rule about the change, so it needs an earlier state to compare with. */
  readsChange?: true;
  /** The increment that it proves by passing, since it costs too much to try on the starting tree. */
  provesIncrement?: number;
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
export const FAILED_REQUESTS = 'Failed requests';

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

export function idsOf(checks: { id: string }[]): string[] {
  return checks.map(({ id }) => id);
}

export function spendsFunds(checks: Check[]): boolean {
  return checks.some(({ cost }) => cost === 'funds');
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

/** What is said of a failure, by its result on the starting tree. */
export const AGES = {
  pass: 'It passes on the starting tree, so the change broke it.',
  absent: 'It is new with the change.',
  fail: 'It failed on the starting tree too, so it is older than the run, and is yet to be fixed.',
};

/** An outcome's evidence as text, for a test's failure, the terminal and the repair prompt. */
export function evidenceOf(outcome: Partial<Outcome>): string {
  const { status, before, message, details, diagnostics = {}, attachments = [] } = outcome;
  const age = status === 'fail' && before && AGES[before];
  const seen = Object.entries(diagnostics).map(([title, text]) => `${title}:\n${text.replace(/^(?=.)/gm, '  ')}`);
  return [message, age, details, ...seen, ...attachments.map(({ name, path }) => `${name}: ${path}`)]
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
