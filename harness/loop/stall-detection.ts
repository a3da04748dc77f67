import type { EventOf } from '../store/events.js';
import { idsOf, type IncrementRun, type RunState } from '../store/state.js';
import { failed, holds } from '../model/check.js';
import type { AgentConfig } from '../spec/schemas/agent.js';

type Round = EventOf<'checked'>;

export function roundBefore({ rounds }: IncrementRun, round: Round | undefined): Round | undefined {
  return round && rounds[rounds.indexOf(round) - 1];
}

/** The round before this one, if more checks passed in it. What a flaky check costs is not the attempt's doing. */
export function betterRoundBefore(leg: IncrementRun, round: Round, edits: RunState['edits']): Round | undefined {
  if (round.validation.outcomes.some(({ status }) => status === 'flaky')) return undefined;
  const before = roundBefore(leg, round);
  // To go back would also undo what the user has edited since.
  if (!before || edits.some(({ by, at }) => by === 'user' && at > before.at)) return undefined;
  // The spec may have gained or lost checks in between.
  const passes = (counted: Round, other: Round): number => {
    const shared = new Set(idsOf(other, () => true));
    return idsOf(counted, holds).filter((id) => shared.has(id)).length;
  };
  return passes(before, round) > passes(round, before) ? before : undefined;
}

/** Progress is to pass a check that has not passed before, so mending one by breaking another counts only once. */
export function attemptsWithoutProgress({ rounds, attempts }: IncrementRun): number {
  const everPassed = new Set<string>();
  let stalled = 0;
  for (const round of rounds) {
    const known = everPassed.size;
    for (const id of idsOf(round, holds)) everPassed.add(id);
    const attempt = attempts.find(({ checked }) => checked === round);
    if (attempt) stalled = everPassed.size > known && attempt.turn.changed && !attempt.rolledBack ? 0 : stalled + 1;
  }
  return stalled;
}

/** Repairs use the cheaper model until one of them fixes nothing. */
export function modelFor({ model, repairModel }: AgentConfig, leg: IncrementRun | undefined): string | undefined {
  if (!leg || leg.attempts.length === 0 || leg.escalated) return model;
  const eachFixedSomething = leg.attempts.slice(1).every(({ checked }) => {
    const passing = new Set(idsOf(checked, holds));
    return idsOf(roundBefore(leg, checked), failed).some((id) => passing.has(id));
  });
  return eachFixedSomething ? (repairModel ?? model) : model;
}
