import type { AssertionResult } from '../../model/results.js';
import type { Step } from './steps/step.js';

/** What the judge found about one assertion. */
export interface Verdict extends Omit<AssertionResult, 'recording'> {
  /** The steps that led to it. */
  script?: Step[];
  /** It was given as a pass, which could not have failed. */
  wasRefused?: true;
}

export function asUnverifiable(pass: Verdict, reason: string): Verdict {
  const evidence = `Its pass shows nothing, since ${reason}.`;
  return { ...pass, passed: false, cannotVerify: true, wasRefused: true, onlyLooked: undefined, evidence };
}
