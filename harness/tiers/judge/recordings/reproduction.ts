import type { AssertionResult, Reproduction } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import type { TierContext } from '../../tier.js';
import type { Step } from '../steps/step.js';
import { recordingText } from './text.js';

const FOUND_NOTHING =
  /Received( has value)?: +(null|NaN|\[\])|toHaveCount[^]*Received: +0|\+ Array \[\]|not found|strict mode violation|TypeError/;

/** The last step of a finding that is a crash. */
export const NOTHING_CRASHED = 'checked that nothing crashed';

/** The judge's failure as a test. One with a secret in it would be stored masked, and so fail for that. */
export function reproductionOf(
  assertion: Assertion,
  { steps, observed }: { steps: Step[]; observed: string },
  { redactor }: TierContext,
): Reproduction | undefined {
  const code = recordingText(assertion, steps);
  return redactor.redact(code) === code ? { code, length: steps.length, observed } : undefined;
}

/** Whether its replay failed at the same verification, in a way that a correct repair could not have caused. */
export function failsAgain(
  { length, observed: before }: Reproduction,
  { passed, steps = [] }: AssertionResult,
  { isHidden, isReset }: { isHidden: boolean; isReset: boolean },
): boolean {
  const { held = true, observed: now, text } = steps[length - 1] ?? {};
  if (passed || held || now === undefined) return false;
  // No new name and no leftover data excuses a crash, and a fresh judge need not come across it.
  if (text === NOTHING_CRASHED) return true;
  // The element may have another name now, and an agent that never sees the steps cannot know the judge's guess.
  if (FOUND_NOTHING.test(now)) return FOUND_NOTHING.test(before) && !isHidden;
  // With no reset, another value may come from the data that earlier tries left.
  return isReset || (receivedIn(now) !== undefined && receivedIn(now) === receivedIn(before));
}

function receivedIn(error: string): string | undefined {
  return /^Received[\w ]*:.*/m.exec(error)?.[0].replace(/u[\da-f]{10}/g, '');
}
