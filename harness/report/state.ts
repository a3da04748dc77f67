import { settle, type Outcome } from '../spec/check.js';
import type { Usage } from '../spec/usage.js';
import type { EventOf, RunEvent } from './events.js';

export interface Attempt {
  number: number;
  turn?: EventOf<'turn-finished'>;
  checked?: EventOf<'checked'>;
}

/** All that the event log says about a run. */
export interface RunState {
  started: EventOf<'run-started'>;
  seeded?: EventOf<'seeded'>;
  /** Those whose turn finished or whose checks ran, in order. */
  attempts: Attempt[];
  /** Every call of an agent, aborted ones too. */
  agentCalls: EventOf<'agent-used'>[];
  warnings: EventOf<'warning'>[];
  chain: { opened?: EventOf<'chain-opened'>; funded?: EventOf<'signer-funded'>; closed?: EventOf<'chain-closed'> };
  /** The time of the latest event. */
  updatedAt: string;
  finished?: EventOf<'run-finished'>;
}

export function stateOf([started, ...events]: RunEvent[]): RunState {
  if (started?.type !== 'run-started') throw new Error('An event log must begin with "run-started".');
  const state: RunState = {
    started,
    attempts: [],
    agentCalls: [],
    warnings: [],
    chain: {},
    updatedAt: (events.at(-1) ?? started).at,
  };
  const attempt = (number: number): Attempt => {
    if (state.attempts.at(-1)?.number !== number) state.attempts.push({ number });
    return state.attempts.at(-1)!;
  };
  for (const event of events) {
    if (event.type === 'seeded') state.seeded = event;
    if (event.type === 'turn-finished') attempt(event.attempt).turn = event;
    if (event.type === 'checked') attempt(event.attempt).checked = event;
    if (event.type === 'warning') state.warnings.push(event);
    if (event.type === 'agent-used') state.agentCalls.push(event);
    if (event.type === 'chain-opened') state.chain = { opened: event };
    if (event.type === 'signer-funded') state.chain.funded = event;
    if (event.type === 'chain-closed') state.chain.closed = event;
    if (event.type === 'run-finished') state.finished = event;
  }
  return state;
}

/** An attempt whose checks were cut short by an abort is not spent. */
export function attemptsSpent({ attempts }: RunState): number {
  return attempts.filter(({ turn, checked }) => turn && (checked ?? turn.blocked)).length;
}

/** The verdict on the workspace as it now is: an earlier attempt's passes say nothing about it. */
export function latestOutcomes({ started, attempts }: RunState): Outcome[] {
  const checks = started.checkIds.map((id) => ({ id }));
  return settle(checks, attempts.at(-1)?.checked?.validation.outcomes ?? [], 'the run ended before this check');
}

export function usageOfTurns({ agentCalls }: RunState): Usage[] {
  return agentCalls.map(({ usage }) => usage);
}
