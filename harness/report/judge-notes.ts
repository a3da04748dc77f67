import type { RunState } from '../store/state.js';
import { shellWord } from '../system/text.js';
import type { Report } from './report.js';

/** What a person must know of each time that the judge was contradicted, by the agent or by itself. */
export function correctionsOf({ validations }: RunState): { text: string; quote: string }[] {
  const results = validations.flatMap(({ validation }) => validation.semantic?.assertions ?? []);
  return results.flatMap(({ id, passed, dispute, reopened = [] }) => {
    const now = passed ? 'passed' : 'did not pass';
    const heard = dispute?.upheld ? 'upheld that' : `${now} it`;
    return [
      ...(dispute ? [{ text: `The agent disputed ${id}, and a fresh judge ${heard}:`, quote: dispute.reason }] : []),
      ...reopened.map((earlier) => ({
        text: `The judge ${now} ${id} after it took back this ${earlier.passed ? 'pass' : 'failure'}:`,
        quote: earlier.evidence,
      })),
    ];
  });
}

/** For a run that ends on a failed assertion. */
export function rejudgeAdvice({ semanticValidation }: Pick<Report, 'semanticValidation'>): string | undefined {
  const ids = (semanticValidation?.assertions ?? [])
    .filter(({ passed, cannotVerify }) => !passed && !cannotVerify)
    .map(({ id }) => id);
  return ids.length > 0
    ? `If the judge is wrong, add --rejudge=${shellWord(ids.join(','))} to have a fresh one grade it.`
    : undefined;
}
