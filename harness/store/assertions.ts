import type { AssertionResult } from '../model/results.js';
import type { EventOf } from './events.js';
import type { RunState } from './state.js';

export type Dispute = NonNullable<EventOf<'turn-finished'>['disputes']>[number];

function resultsOf({ validations }: RunState): AssertionResult[] {
  return validations.flatMap(({ validation }) => validation.semantic?.assertions ?? []);
}

/** By the assertion's id, its latest result, where that is a failure. */
export function latestFailures(state: RunState): Map<string, AssertionResult> {
  const latest = new Map(resultsOf(state).map((result) => [result.id, result]));
  return new Map([...latest].filter(([, { passed }]) => !passed));
}

export function disputesOf({ attempts }: RunState): Dispute[] {
  return attempts.flatMap(({ turn }) => turn.disputes ?? []);
}

/** By the assertion's id, the reason of each dispute that no judge has heard yet. */
export function openDisputes(state: RunState): Map<string, string> {
  const heard = new Set(resultsOf(state).flatMap(({ id, dispute }) => (dispute ? id : [])));
  return new Map(disputesOf(state).flatMap(({ id, reason }) => (heard.has(id) ? [] : [[id, reason]])));
}
