import { diagnose } from '../../../browser/diagnostics.js';
import { clip } from '../../../system/text.js';
import { reproductionOf } from '../recordings/reproduction.js';
import { shownSteps } from '../steps/step-log.js';
import { onlyLooks } from '../steps/step.js';
import type { Verdict } from '../verdict.js';
import type { AssertionSession } from './assertion-session.js';
import { lackingControl } from './controls.js';
import { saveScreenshot } from './screenshots.js';

export type Claim = Pick<Verdict, 'id' | 'passed' | 'evidence' | 'cannotVerify' | 'noControl'>;

/** Why the session's verifications do not back this verdict, if they do not. */
export function lackOfEvidence(
  { passed, cannotVerify }: Claim,
  { verifications, steps, sawScreenshot, hasTried }: AssertionSession,
  hasFailedRecording: boolean,
): string | undefined {
  const hasFailed = verifications.some(({ held }) => !held);
  if (cannotVerify)
    return hasFailed
      ? 'A verification failed. Give that verdict, or start over if the verification was wrong.'
      : undefined;
  if (!passed)
    return verifications.length > 0 || hasTried ? undefined : 'A failure needs evidence too. Open the app first.';
  if (hasFailed)
    return 'A verification failed, so this is no pass. If the verification itself was wrong, call start_assertion again.';
  if (verifications.length === 0 && (!sawScreenshot || hasFailedRecording))
    return 'A pass needs a verify_ step that held, or, only for what none of them can check, a screenshot.';
  const checks = steps.filter(({ kind }) => kind === 'verification');
  if (checks.length > 0 && checks.every(({ isNegative }) => isNegative))
    return 'An error page would pass these checks too. Also verify something that the page should show.';
  return undefined;
}

/** What the recording of this pass would lack, if anything. */
export function missingStep(
  { noControl }: Claim,
  session: AssertionSession,
): { reason: string; advice: string } | undefined {
  const [gap] = session.gaps.values();
  if (gap) return { reason: gap, advice: 'Call start_assertion again, with the corrected steps.' };
  if (session.isListUnfinished)
    return { reason: 'its last list of steps did not run to the end', advice: 'Send the rest with run_steps.' };
  const refusals = uncontrolled(session);
  if (refusals.length === 0 || noControl) return undefined;
  return {
    reason: `${refusals.join(' and ')} has no control, and may have been refused by accident`,
    advice:
      'Add its control with run_steps: the same request succeeding for someone who may, or with a valid value. Only if it can succeed for nobody here, say why in "noControl".',
  };
}

function uncontrolled({ requests, support, code, assertion }: AssertionSession): string[] {
  const named = [assertion.route, assertion.statement, assertion.howToVerify].join(' ').split(/[\s"'`,;]+|\.(?!\w)/);
  // An address that the contract names is meant to lead nowhere.
  const isMeantToBeMissing = (request: string): boolean => {
    const [method, path = '', status] = request.split(' ');
    return method === 'GET' && status === '404' && named.includes(path);
  };
  const sent = requests.filter((request) => !isMeantToBeMissing(request));
  return lackingControl(sent, support.observer.events, code.keptValues);
}

export async function verdictOf(claim: Claim, session: AssertionSession): Promise<Verdict> {
  const { assertion, verifications, steps, startedAt, support, failure } = session;
  const { context } = session.app;
  const { passed } = claim;
  const isVerified = passed ? verifications.length > 0 : verifications.some(({ held }) => !held);
  const shown = support.steps.all.filter(({ held }) => held || !passed);
  return {
    ...claim,
    by: 'judge',
    basis: isVerified ? 'verified' : passed ? 'screenshot' : 'unverified',
    onlyLooked: (passed && onlyLooks(steps)) || undefined,
    noControl: passed && uncontrolled(session).length > 0 ? claim.noControl : undefined,
    evidence: clip(claim.evidence, 4000),
    verifications: [...verifications],
    startedAt,
    endedAt: new Date().toISOString(),
    screenshot: await saveScreenshot(session),
    diagnostics: passed ? undefined : await diagnose(support.observer, session.page),
    steps: shownSteps(shown, context),
    reproduction: failure && reproductionOf(assertion, failure, context),
    script: steps,
  };
}
