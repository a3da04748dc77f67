import { failed, type Outcome } from '../model/check.js';
import type { Site } from './tier.js';

const MAX_UNSUPPORTED = 5;

/**
 * The result marks a tier's failures as unverifiable if the app has since asked a plugin's stand-in for something it
 * lacks. With no failure it marks the passes, since a check may have taken that refusal for the one that it expected.
 */
export function watchUnsupported({ provisions }: Site): (outcomes: Outcome[]) => Outcome[] {
  const lists = [...(provisions?.values() ?? [])].map(({ unsupported = [] }) => ({
    unsupported,
    known: unsupported.length,
  }));
  return (outcomes) => {
    const lacking = [...new Set(lists.flatMap(({ unsupported, known }) => unsupported.slice(known)))];
    if (lacking.length === 0) return outcomes;
    const cannotVerify = `${lacking.slice(0, MAX_UNSUPPORTED).join('. ')}.`;
    const excuseFailure = (outcome: Outcome): Outcome => ({
      ...outcome,
      cannotVerify,
      message: `${outcome.message} This may not be the app's fault: ${cannotVerify}`,
    });
    const doubtPass = (outcome: Outcome): Outcome => ({
      ...outcome,
      status: 'fail',
      cannotVerify,
      message: `It passed, but perhaps only on a stand-in: ${cannotVerify}`,
    });
    if (outcomes.some(failed)) return outcomes.map((each) => (failed(each) ? excuseFailure(each) : each));
    return outcomes.map((each) => (each.status === 'pass' ? doubtPass(each) : each));
  };
}
