import type { AssertionResult, Reproduction } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import type { TierContext } from '../../tier.js';
import type { Step } from '../steps/step.js';
import { recordingText } from './text.js';

const FOUND_NOTHING = /Received( has value)?: +(null|NaN|\[\])|element\(s\) not found/;

/** The judge's failure as a test. One with a secret in it would be stored masked, and so fail for that. */
export function reproductionOf(
  assertion: Assertion,
  { steps, observed }: { steps: Step[]; observed: string },
  { redactor }: TierContext,
): Reproduction | undefined {
  const code = recordingText(assertion, steps);
  return redactor.redact(code) === code ? { code, length: steps.length, observed } : undefined;
}

/** Whether its replay failed at the same verification. If that has since lost its element, the page may only differ. */
export function failsAgain({ length, observed }: Reproduction, { passed, steps = [] }: AssertionResult): boolean {
  const last = steps[length - 1];
  if (passed || !last || last.held || last.observed === undefined) return false;
  return FOUND_NOTHING.test(observed) || !FOUND_NOTHING.test(last.observed);
}
