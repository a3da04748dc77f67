import type { AssertionResult } from '../../model/results.js';
import type { ReportedFinding } from './session/notebook.js';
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

/** A finding that blocks has no test of its own, so it fails the assertion during which it was seen. */
export function withFindings(verdict: Verdict, reported: ReportedFinding[]): Verdict {
  const own = reported.filter(({ id }) => id === verdict.id);
  if (own.length === 0) return verdict;
  const findings = own.map(({ id: _id, reproduction: _reproduction, ...finding }) => finding);
  const blocking = own.find(({ blocks }) => blocks);
  if (!blocking || !verdict.passed) return { ...verdict, findings };
  return { ...verdict, findings, passed: false, failsByFinding: true, reproduction: blocking.reproduction };
}
