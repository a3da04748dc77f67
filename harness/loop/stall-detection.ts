import type { EventOf } from '../store/events.js';
import { idsWhere, wonDispute, type IncrementRun, type RunState } from '../store/state.js';
import { failed, holds } from '../model/check.js';
import type { AgentConfig } from '../spec/schemas/agent.js';

type Checked = EventOf<'checked'>;

export function validationBefore({ validations }: IncrementRun, checked: Checked | undefined): Checked | undefined {
  return checked && validations[validations.indexOf(checked) - 1];
}

/** The validation before this one, if more checks passed in it. What a flaky check costs is not the attempt's doing. */
export function betterValidationBefore(
  current: IncrementRun,
  checked: Checked,
  edits: RunState['edits'],
): Checked | undefined {
  if (checked.validation.outcomes.some(({ status }) => status === 'flaky')) return undefined;
  const before = validationBefore(current, checked);
  // To go back would also undo what the user has edited since.
  if (!before || edits.some(({ by, at }) => by === 'user' && at > before.at)) return undefined;
  // The spec may have gained or lost checks in between.
  const passes = (counted: Checked, other: Checked): number => {
    const shared = new Set(idsWhere(other, () => true));
    return idsWhere(counted, holds).filter((id) => shared.has(id)).length;
  };
  return passes(before, checked) > passes(checked, before) ? before : undefined;
}

/** Progress is to pass a check that has not passed before, so fixing one by breaking another counts only once. */
export function attemptsWithoutProgress({ validations, attempts }: IncrementRun): number {
  const everPassed = new Set<string>();
  let stalled = 0;
  for (const checked of validations) {
    const known = everPassed.size;
    for (const id of idsWhere(checked, holds)) everPassed.add(id);
    const attempt = attempts.find((each) => each.checked === checked);
    if (attempt && !wonDispute(attempt))
      stalled = everPassed.size > known && attempt.turn.changed && !attempt.rolledBack ? 0 : stalled + 1;
  }
  return stalled;
}

/** Repairs use the cheaper model until one of them fixes nothing. */
export function modelFor({ model, repairModel }: AgentConfig, current: IncrementRun | undefined): string | undefined {
  if (!current || current.attempts.length === 0 || current.escalated) return model;
  const eachFixedSomething = current.attempts.slice(1).every(({ checked }) => {
    const passing = new Set(idsWhere(checked, holds));
    return idsWhere(validationBefore(current, checked), failed).some((id) => passing.has(id));
  });
  return eachFixedSomething ? (repairModel ?? model) : model;
}
