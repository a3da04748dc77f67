import { checkId, type Outcome } from '../../model/check.js';
import type { AssertionResult } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Semantic } from '../../spec/schemas/semantic.js';

export function semanticId({ id }: Pick<Assertion, 'id'>): string {
  return checkId('semantic', id);
}

export function outcomeOfResult(result: AssertionResult, assertion: Assertion, { failOn }: Semantic): Outcome {
  const period = { from: Date.parse(result.startedAt), to: Date.parse(result.endedAt) };
  const base = { id: semanticId(assertion), durationMs: period.to - period.from, period };
  if (result.passed) return { ...base, status: 'pass', warning: warningOf(result) };
  if (result.cannotVerify) {
    const message = `The judge cannot verify this: ${assertion.statement}`;
    return { ...base, status: 'fail', beyondRepair: true, message, details: result.evidence };
  }
  const details = [
    `Severity: ${assertion.severity}. Route: ${assertion.route}`,
    assertion.howToVerify && `How to verify: ${assertion.howToVerify}`,
    `${result.by === 'judge' ? 'The judge saw' : 'A replay of an earlier pass saw'}: ${result.evidence}`,
    ...result.verifications.flatMap(({ observed }) => (observed ? [`A verification failed: ${observed}`] : [])),
  ];
  return {
    ...base,
    status: failOn.includes(assertion.severity) ? 'fail' : 'advisory',
    message: `This does not hold: ${assertion.statement}`,
    details: details.filter(Boolean).join('\n'),
    diagnostics: failOn.includes(assertion.severity) ? result.diagnostics : undefined,
    attachments: result.screenshot ? [{ name: 'screenshot', path: result.screenshot }] : [],
  };
}

function warningOf({ basis, recording, replayFailure, abandoned }: AssertionResult): string | undefined {
  if (replayFailure !== undefined)
    return `Its recording failed, and the judge passed it again. Review ${recording?.file}.`;
  if (abandoned?.length)
    return 'A verification failed before the judge started over and passed it. The report has both.';
  if (basis === 'unverified') return 'Unverified: the judge only printed this verdict.';
  if (basis === 'screenshot') return 'This pass rests on a screenshot alone, so it is never replayed.';
  return recording?.state === 'not-kept' ? `It will be judged again next time: ${recording.reason}.` : undefined;
}
