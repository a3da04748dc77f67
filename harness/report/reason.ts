import { CLEAN_ROOM_ID, failed, holds } from '../model/check.js';
import { count } from '../system/text.js';
import type { Ending } from '../store/events.js';
import type { Report } from './report.js';

export const HEADLINES: Record<Ending['kind'], string> = {
  passed: 'Passed',
  failed: 'Failed',
  'bad-spec': 'Bad spec',
  infrastructure: 'Aborted',
  blocked: 'Blocked',
  escalated: 'Escalated',
  'awaiting-approval': 'Awaiting approval',
  cancelled: 'Cancelled',
};

/** Why a run has its verdict, in a sentence or two of our own words. */
export function reasonOf({ ending, checks, attempts, proof, semanticValidation }: Report): string {
  const after = attempts > 0 ? ` after ${count(attempts, 'attempt')}` : '';
  const amount = (status: string): number => checks.filter((check) => check.status === status).length;
  const [failing, notRun, advisory] = [checks.filter(failed).length, amount('not-run'), amount('advisory')];
  if (checks.length > 0 && checks.every(holds)) {
    const confirmed = checks.some(({ id }) => id === CLEAN_ROOM_ID) ? ', and a clean room confirmed it' : '';
    const letThrough =
      advisory > 0
        ? ` ${advisory} more failed, and ${advisory === 1 ? 'was' : 'were'} let through: flaky, or of a low severity.`
        : '';
    const passes = `${advisory > 0 ? `${checks.length - advisory} of` : 'All'} ${count(checks.length, 'check')} passed`;
    return `${passes}${after}${confirmed}.${letThrough}`;
  }
  if (ending.kind === 'blocked' && semanticValidation?.assertions.some(({ cannotVerify }) => cannotVerify))
    return 'The judge cannot verify an assertion, and a person is needed.';
  if (ending.kind === 'blocked' && checks.some(({ cannotVerify }) => cannotVerify))
    return 'The harness cannot verify a check with a stand-in, and a person is needed.';
  if (ending.kind === 'blocked' && proof) return 'Nothing shows that the work was done, and a person is needed.';
  if (ending.kind === 'blocked') return 'The agent gave up, and a person is needed.';
  if (ending.kind !== 'failed' && ending.kind !== 'escalated') return 'The run ended before it reached a verdict.';
  return `${failing} of ${count(checks.length, 'check')} failed${after}${notRun > 0 ? `, and ${notRun} could not run` : ''}.`;
}
