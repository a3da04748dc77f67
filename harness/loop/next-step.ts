import type { Ending } from '../report/events.js';
import { latestOutcomes, type RunState } from '../report/state.js';
import { failed, holds } from '../spec/check.js';

export type Step =
  | { kind: 'seed' }
  | { kind: 'generate' | 'check'; attempt: number }
  | { kind: 'repair'; attempt: number; prompt: string }
  | { kind: 'finish'; ending: Ending };

/** The loop's whole policy. It reads only the log, so starting a run and resuming one are the same thing. */
export function nextStep(state: RunState): Step {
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
  return canRepair
    ? { kind: 'repair', attempt: last.number + 1, prompt }
    : { kind: 'finish', ending: { kind: 'failed' } };
}
