import type { Ending } from '../report/events.js';
import { latestOutcomes, usageOfTurns, type Attempt, type RunState } from '../report/state.js';
import { failed, holds } from '../spec/check.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import type { Budget } from '../spec/schemas/budget.js';
import { whyNoMoreTurns } from './budget.js';

export type Step =
  | { kind: 'seed' }
  | { kind: 'generate' | 'check'; attempt: number }
  | { kind: 'repair'; attempt: number; prompt: string }
  | { kind: 'finish'; ending: Ending };

/** The loop's whole policy. It reads only the log, so starting a run and resuming one are the same thing. */
export function nextStep(state: RunState, budget: Budget = {}): Step {
  const { mode, maxAttempts } = state.started;
  const last = state.attempts.at(-1);
  if (!last) {
    if (mode === 'validate') return { kind: 'check', attempt: 0 };
    return state.seeded ? { kind: 'generate', attempt: 1 } : { kind: 'seed' };
  }
  if (last.turn?.blocked !== undefined) {
    return {
      kind: 'finish',
      ending: { kind: 'blocked', message: `The agent says that it is blocked:\n${last.turn.blocked}` },
    };
  }
  if (!last.checked) return { kind: 'check', attempt: last.number };

  const outcomes = latestOutcomes(state);
  if (outcomes.every(holds)) return { kind: 'finish', ending: { kind: 'passed' } };
  const prompt = last.checked.repairPrompt;
  const canRepair = prompt !== undefined && outcomes.some(failed) && last.number < maxAttempts;
  if (!canRepair) return { kind: 'finish', ending: { kind: 'failed' } };
  const message = whyNoMoreTurns(
    budget,
    usageOfTurns(state),
    Date.parse(state.updatedAt) - Date.parse(state.started.at),
  );
  return message
    ? { kind: 'finish', ending: { kind: 'failed', message } }
    : { kind: 'repair', attempt: last.number + 1, prompt };
}

/** Repairs use the cheaper model until one of them fixes nothing. */
export function modelFor({ model, repairModel }: AgentConfig, { attempts }: RunState): string | undefined {
  const idsOf = (attempt: Attempt | undefined, test: typeof holds): string[] =>
    attempt?.checked?.validation.outcomes.filter(test).map(({ id }) => id) ?? [];
  const eachFixedSomething = attempts.slice(1).every((repair, index) => {
    const passing = new Set(idsOf(repair, holds));
    return idsOf(attempts[index], failed).some((id) => passing.has(id));
  });
  return attempts.length > 0 && eachFixedSomething ? (repairModel ?? model) : model;
}
