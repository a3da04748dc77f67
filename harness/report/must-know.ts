import type { Outcome } from '../model/check.js';
import { haveSameBrief, haveSameChecks, type Plan } from '../store/plan.js';
import { EDIT_TITLES, type RunState } from '../store/state.js';
import { firstFew } from '../system/text.js';
import { resultOf } from '../verdict/comparison.js';
import { correctionsOf } from './judge-notes.js';
import { replacedRecordings } from './replaced-recordings.js';
import type { Report } from './report.js';

export interface Note {
  text: string;
  /** Lines that someone else wrote. */
  quote?: string;
}

/** All that a person did during the run, or must know of it. */
export function mustKnow(state: RunState, report: Report): Note[] {
  const { attempts, edits, approvals, deliveries, plan } = state;
  const { proof, testChange, ending } = report;
  const recordings = deliveries.findLast(({ to }) => to)?.to?.recordings ?? [];
  const blocked = attempts.flatMap(({ number, turn: { blocked: quote } }) =>
    quote === undefined || ending.message?.endsWith(quote)
      ? []
      : { text: `In attempt ${number}, the agent said that it was blocked:`, quote },
  );
  const lines = [
    ...edits
      .filter(({ by }) => by === 'user' || by === 'unknown')
      .map(({ by, attempt, files }) => `${EDIT_TITLES[by]}, after attempt ${attempt}: ${firstFew(files, 10)}`),
    ...approvals.map(({ by, attempt }) => `${by} approved the work after attempt ${attempt}`),
    proof?.proven === false && 'Confirm that the change does what was asked: no check fails without it',
    testChange && `Review the changes to the original tests: ${firstFew(testChange.files, 10)}`,
    recordings.length > 0 && `The branch also has the judge's recordings, as tests: ${firstFew(recordings, 10)}`,
    plan.risk && `Risk: ${plan.risk}`,
    ...manualSteps(state, report),
  ];
  return [
    ...blocked,
    ...correctionsOf(state),
    ...editsToTheSpec(state),
    ...lines.flatMap((text) => (text ? { text } : [])),
    ...replacedRecordings(report).map(({ heading, diff }) => ({ text: heading, quote: diff })),
  ];
}

export function manualSteps({ plan }: RunState, { checks, warnings }: Report): string[] {
  const idsWhere = (matches: (check: Outcome) => unknown): string[] => checks.filter(matches).map(({ id }) => id);
  const letThrough = idsWhere(({ status, isFlaky }) => status === 'advisory' && !isFlaky);
  return [
    ...idsWhere((check) => resultOf(check) === 'flaky').map((id) => `Find why ${id} is flaky`),
    ...idsWhere(({ beyondRepair }) => beyondRepair).map((id) => `No change to the app can fix ${id}`),
    ...letThrough.map((id) => `${id} failed, and was let through`),
    ...checks.flatMap(({ id, warning }) => (warning ? [`${id}: ${warning}`] : [])),
    ...plan.definitionOfDone.map((item) => `Confirm, since no check does: ${item}`),
    ...warnings,
  ];
}

function editsToTheSpec({ started, attempts, plan }: RunState): Note[] {
  const plans = [...new Set([started, ...attempts.map((attempt) => attempt.plan), plan])];
  return plans.slice(1).flatMap((now, index) => {
    const before = plans[index]!;
    const isSameBrief = haveSameBrief(before, now);
    if (isSameBrief && haveSameChecks(before, now)) return [];
    const quote = changedStatements(before, now).join('\n');
    const what = quote ? 'The contract was' : isSameBrief ? 'The checks were' : 'The brief or its checks were';
    return { text: `${what} edited during the run, after attempt ${now.attempt}${quote ? ':' : ''}`, quote };
  });
}

function changedStatements({ statements: before = {} }: Plan, { statements: now = {} }: Plan): string[] {
  return Object.keys({ ...before, ...now })
    .filter((id) => id.startsWith('semantic:') && before[id] !== now[id])
    .flatMap((id) => [before[id] && `- ${id} ${before[id]}`, now[id] && `+ ${id} ${now[id]}`])
    .flatMap((line) => line || []);
}
