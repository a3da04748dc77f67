import { checkId, type Outcome } from '../../model/check.js';
import type { AssertionResult, Finding, ShownStep } from '../../model/results.js';
import { sentenceOf } from '../../model/steps.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import type { Semantic } from '../../spec/schemas/semantic.js';

const UP_FRONT: Partial<Record<AssertionResult['basis'], string>> = {
  screenshot: 'It only saw a screenshot. To accept that from now on, give the assertion "visual": true.',
  unverified: 'It only printed that. To accept that from now on, set "semantic.requireEvidence" to false.',
};

export function semanticId({ id }: Pick<Assertion, 'id'>): string {
  return checkId('semantic', id);
}

export function outcomeOfResult(result: AssertionResult, assertion: Assertion, semantic: Semantic): Outcome {
  const { failOn, requireEvidence } = semantic;
  const period = { from: Date.parse(result.startedAt), to: Date.parse(result.endedAt) };
  const base = { id: semanticId(assertion), durationMs: period.to - period.from, period };
  const attachments = result.screenshot ? [{ name: 'screenshot', path: result.screenshot }] : [];
  if (result.passed) {
    const pass: Outcome = { ...base, status: 'pass', warning: warningOf(result) };
    const accepted = { verified: true, screenshot: assertion.visual, unverified: requireEvidence === false };
    if (accepted[result.basis]) return pass;
    const details = `The judge says: ${result.evidence}\n${UP_FRONT[result.basis]}`;
    return { ...pass, needsApproval: true, message: assertion.statement, details, attachments };
  }
  if (result.cannotVerify) {
    const message = `The judge cannot verify this: ${assertion.statement}`;
    return { ...base, status: 'fail', beyondRepair: true, message, details: result.evidence };
  }
  const findings = (result.findings ?? []).filter(({ blocks }) => blocks).map(describeFinding);
  if (result.failsByFinding) {
    const message = `${assertion.id} held, but the judge found another defect on the way.`;
    const details = [...findings, result.by === 'replay' && `A replay of those steps saw: ${result.evidence}`];
    return { ...base, status: 'fail', message, details: details.filter(Boolean).join('\n') };
  }
  const blocks = failOn.includes(assertion.severity) || findings.length > 0;
  const replayed = result.reproduction ? "the judge's failure" : 'an earlier pass';
  const details = [
    `Severity: ${assertion.severity}. Route: ${assertion.route}`,
    assertion.howToVerify && `How to verify: ${assertion.howToVerify}`,
    `${result.by === 'judge' ? 'The judge' : `A replay of ${replayed}`} saw: ${result.evidence}`,
    ...result.verifications.flatMap(({ observed }) => (observed ? [`A verification failed: ${observed}`] : [])),
    // The steps of a pass are the test that the agent must not see.
    (result.by === 'judge' || result.reproduction) && describeSteps(result.steps ?? []),
    result.dispute && 'It was disputed, and a fresh judge failed it too.',
    ...findings,
  ];
  return {
    ...base,
    status: blocks ? 'fail' : 'advisory',
    message: `This does not hold: ${assertion.statement}`,
    details: details.filter(Boolean).join('\n'),
    diagnostics: blocks ? result.diagnostics : undefined,
    attachments,
  };
}

function describeFinding({ summary, quote, observed, steps }: Finding): string {
  const rule = quote === undefined ? 'It is a crash.' : `The brief says: ${quote}`;
  return [`Finding: ${summary}`, rule, `A verification failed: ${observed}`, describeSteps(steps)].join('\n');
}

function describeSteps(steps: ShownStep[]): string | undefined {
  const lines = steps.map((step, index) => `  ${index + 1}. ${sentenceOf(step)}${step.held ? '' : ' (failed)'}`);
  return lines.length > 0 ? `The steps that showed it:\n${lines.join('\n')}` : undefined;
}

function warningOf({ basis, recording, replayFailure, abandoned, noControl }: AssertionResult): string | undefined {
  if (replayFailure !== undefined)
    return `Its recording failed, and the judge passed it again. Review ${recording?.file}.`;
  if (abandoned?.length)
    return 'A verification failed before the judge started over and passed it. The report has both.';
  if (noControl) return `A refusal has no control, so it may be an accident. The judge says: ${noControl}`;
  if (basis === 'unverified') return 'Unverified: the judge only printed this verdict.';
  if (basis === 'screenshot') return 'This pass rests on a screenshot alone, so it is never replayed.';
  return recording?.state === 'not-kept' ? `It will be judged again next time: ${recording.reason}.` : undefined;
}
