import type { Ending, EventOf } from '../store/events.js';
import { haveSameChecks } from '../store/plan.js';
import { describeTestChange, latestTestChange } from '../report/proof.js';
import {
  attemptsCharged,
  isDone,
  lastAttemptNumber,
  latestOutcomes,
  usageInBudget,
  type IncrementRun,
  type RunState,
} from '../store/state.js';
import { describeUnapproved, evidenceOf, holds, PROOF_ID } from '../model/check.js';
import { describeUnverifiable } from '../model/results.js';
import { count } from '../system/text.js';
import { whyNoMoreTurns } from './budget.js';
import { attemptsWithoutProgress, betterValidationBefore } from './stall-detection.js';

export type Opening = EventOf<'increment-started'>['opening'];

export type Step =
  | { kind: 'seed' | 'guard' | 'accept' | 'escalate' }
  | { kind: 'open'; increment: number; opening: Opening }
  | { kind: 'generate' | 'continue' | 'commit' | 'check'; attempt: number }
  | { kind: 'repair'; attempt: number; prompt: string }
  | { kind: 'roll-back'; to: string }
  | { kind: 'deliver'; passed: EventOf<'increment-passed'> }
  | { kind: 'finish'; ending: Ending };

const finish = (kind: Ending['kind'], message?: string): Step => ({ kind: 'finish', ending: { kind, message } });

/** The loop's whole policy. It reads only the log, so starting a run and resuming one are the same thing. */
export function nextStep(state: RunState): Step {
  if (!state.seeded) return { kind: 'seed' };
  if (state.openTurn?.returned) return { kind: 'commit', attempt: state.openTurn.latest.attempt };
  return state.current ? withinIncrement(state, state.current) : betweenIncrements(state);
}

function betweenIncrements(state: RunState): Step {
  const { plan, verdict } = state;
  const waiting = [...state.passed.values()].filter(
    ({ digest, commit }) => !state.deliveries.some((made) => made.digest === digest && made.commit === commit),
  );
  const [undelivered] = waiting;
  const changesTests = waiting.some(({ needsApproval }) => needsApproval);
  const checksOf = ({ commit }: { commit: string }): RunState['verdict'] =>
    state.validations.findLast((checked) => checked.commit === commit);
  const unapproved = [verdict, ...waiting.map(checksOf)]
    .map((checked) => describeUnapproved(checked?.validation.outcomes ?? []))
    .find(Boolean);
  const isGated = plan.policy.humanGate || changesTests || unapproved !== undefined;
  if (undelivered && !isGated) return { kind: 'deliver', passed: undelivered };
  const pending = plan.increments.findIndex((increment) => !isDone(state, increment));
  if (pending >= 0) return { kind: 'open', increment: pending + 1, opening: openingOf(state, pending) };
  // All is built, but the workspace as it now is has not been checked.
  if (!verdict) return { kind: 'open', increment: plan.increments.length, opening: 'check' };
  if (!latestOutcomes(state).every(holds)) return finish('failed');
  if (isGated && !state.approvals.some(({ tree }) => tree === verdict.tree)) {
    const testChange = changesTests ? latestTestChange(state) : undefined;
    const humanGate = 'Every check passes, and the spec asks for a person to approve the result.';
    const reasons = [testChange && describeTestChange(testChange), unapproved].filter(Boolean);
    return finish('awaiting-approval', reasons.join('\n\n') || humanGate);
  }
  return undelivered ? { kind: 'deliver', passed: undelivered } : finish('passed');
}

/** Checks cost less than a turn, so they come first unless the agent has a new brief. */
function openingOf({ plan, incrementRuns }: RunState, index: number): Opening {
  const { file, digest } = plan.increments[index]!;
  const worked = incrementRuns.findLast((each) => each.started.file === file && each.attempts.length > 0);
  if (!worked) return 'generate';
  if (worked.started.digest !== digest) return 'continue';
  const last = worked.attempts.at(-1)!;
  const isSameSpec =
    haveSameChecks(last.plan, plan) && JSON.stringify(last.plan.policy) === JSON.stringify(plan.policy);
  // If the spec is as it was, a person has lifted the block some other way, and the work is still to be done.
  return last.turn.blocked !== undefined && isSameSpec ? 'continue' : 'check';
}

function withinIncrement(state: RunState, current: IncrementRun): Step {
  const { plan, verdict } = state;
  const attempt = lastAttemptNumber(state);
  const last = current.attempts.at(-1);
  if (!last && current.started.opening !== 'check') return { kind: current.started.opening, attempt: attempt + 1 };
  if (last?.turn.blocked !== undefined)
    return finish('blocked', `The agent says that it is blocked:\n${last.turn.blocked}`);
  if (!verdict) return { kind: 'check', attempt };
  const isGuarded = !plan.policy.guards || state.guardPasses.some(({ digest }) => digest === current.started.digest);
  if (verdict.validation.outcomes.every(holds)) return { kind: isGuarded ? 'accept' : 'guard' };
  const noWork = verdict.validation.outcomes.find(({ id, beyondRepair }) => id === PROOF_ID && beyondRepair);
  if (noWork) return finish('blocked', evidenceOf(noWork));
  const unverifiable = describeUnverifiable(verdict.validation);
  if (unverifiable) return finish('blocked', unverifiable);

  const better =
    plan.policy.rollback && last?.checked === verdict
      ? betterValidationBefore(current, verdict, state.edits)
      : undefined;
  if (better?.commit) return { kind: 'roll-back', to: better.commit };
  const prompt = verdict.repairPrompt;
  if (prompt === undefined) return finish('failed');
  const { escalation, budget } = plan.policy;
  const isStalled = escalation && !current.escalated && attemptsWithoutProgress(current) >= escalation.after;
  if (isStalled && escalation.action === 'stop')
    return finish('escalated', `${count(escalation.after, 'attempt')} in a row made no progress.`);
  if (attemptsCharged(current) >= plan.maxAttempts) return finish('failed');
  const message = whyNoMoreTurns(budget, usageInBudget(state), state.spent.ms);
  if (message) return finish('failed', message);
  return isStalled ? { kind: 'escalate' } : { kind: 'repair', attempt: attempt + 1, prompt };
}
