import { failed, type Check, type Outcome } from '../../model/check.js';

/** The id under which the agent is told that hidden checks fail. */
const HIDDEN_ID = 'hidden';

/** What the agent may know of these outcomes. All hidden failures become one entry that has only their hints. */
export function forAgent(outcomes: Outcome[], checks: Check[]): Outcome[] {
  const byId = new Map(checks.map((check) => [check.id, check]));
  const isHidden = ({ id }: Outcome): boolean => byId.get(id)?.hidden ?? false;
  const visible = outcomes
    .filter((outcome) => !isHidden(outcome))
    .map((outcome) => {
      const hint = failed(outcome) ? byId.get(outcome.id)?.hint : undefined;
      const details = [outcome.detailsForAgent ?? outcome.details, hint && `Hint: ${hint}`].filter(Boolean).join('\n');
      return { ...outcome, details };
    });
  const hiddenFailures = outcomes.filter((outcome) => isHidden(outcome) && failed(outcome));
  if (hiddenFailures.length === 0) return visible;
  const hints = new Set(hiddenFailures.flatMap(({ id }) => byId.get(id)?.hint ?? []));
  const message = 'At least one check that is not shown to you fails. Compare your work with the whole brief again.';
  return [
    ...visible,
    {
      id: HIDDEN_ID,
      status: 'fail',
      durationMs: 0,
      message,
      details: [...hints].map((hint) => `Hint: ${hint}`).join('\n'),
    },
  ];
}
