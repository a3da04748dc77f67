import { checkId, holds } from '../model/check.js';
import { mergeParts } from '../model/report-part.js';
import type { EventOf, RunEvent } from './events.js';
import { guardsOf, type RunState } from './state.js';

export function stateOf([started, ...events]: RunEvent[]): RunState {
  if (started?.type !== 'run-started') throw new Error('An event log must begin with "run-started".');
  const state: RunState = {
    started,
    plan: started,
    attempts: [],
    validations: [],
    incrementRuns: [],
    edits: [],
    passed: new Map(),
    guardPasses: [],
    statements: {},
    deliveries: [],
    approvals: [],
    agentCalls: [],
    spent: { calls: [], ms: 0 },
    warnings: [],
    parts: {},
    activeMs: 0,
    updatedAt: started.at,
  };
  for (const event of events) {
    const sinceLastMs = Date.parse(event.at) - Date.parse(state.updatedAt) - (event.suspendedMs ?? 0);
    const elapsedMs = event.type === 'taken-over' ? 0 : sinceLastMs;
    state.activeMs += elapsedMs;
    state.spent.ms += elapsedMs;
    state.updatedAt = event.at;
    applyToRun(state, event);
    applyToAttempts(state, event);
  }
  const ofGuards = guardsOf(state).map(({ id, statement }) => [checkId('semantic', id), statement]);
  return { ...state, statements: { ...state.plan.statements, ...Object.fromEntries(ofGuards) } };
}

function applyToRun(state: RunState, event: RunEvent): void {
  switch (event.type) {
    case 'cycle-started':
      Object.assign(state, { plan: event, finished: undefined, current: undefined, verdict: undefined });
      Object.assign(state, { openTurn: undefined, spent: { calls: [], ms: 0 } });
      break;
    case 'resumed':
      // A stored pass is never taken on trust: the agent's code could have written to the log.
      if (event.checksDigest !== state.plan.checksDigest || state.verdict?.validation.outcomes.every(holds))
        outdate(state);
      Object.assign(state, { plan: event, finished: undefined });
      break;
    case 'seeded':
      Object.assign(state, { seeded: event, head: event.baseCommit });
      break;
    case 'edits-committed':
      state.edits.push(event);
      state.head = event.commit;
      if (event.by === 'user' || !state.openTurn) outdate(state);
      break;
    case 'increment-started':
      state.current = { started: event, startCommit: startCommitOf(state, event), attempts: [], validations: [] };
      state.incrementRuns.push(state.current);
      state.verdict = undefined;
      break;
    case 'increment-passed':
      state.passed.delete(event.file);
      state.passed.set(event.file, event);
      state.lastPassedCommit = event.commit;
      if (!event.needsApproval) state.accepted = event;
      Object.assign(state, { current: undefined, spent: { calls: [], ms: 0 } });
      break;
    case 'approved':
      state.approvals.push(event);
      state.accepted = { commit: state.head!, at: event.at };
      state.finished = undefined;
      break;
    case 'guarded':
      state.guardPasses.push(event);
      if (event.guards.length > 0) checkAgain(state);
      break;
    case 'delivered':
      state.deliveries.push(event);
      break;
    case 'warning':
      state.warnings.push(event);
      break;
    case 'plugin-reported':
      state.parts[event.plugin] = mergeParts(state.parts[event.plugin], event.part);
      break;
    case 'run-finished':
      state.finished = event;
      // Such a crash is what aborted the run, so its turn is still to be taken.
      if (state.openTurn?.returned?.ending === 'crashed') state.openTurn.returned = undefined;
      break;
    default:
  }
}

function applyToAttempts(state: RunState, event: RunEvent): void {
  const { current, openTurn } = state;
  const last = current?.attempts.at(-1);
  switch (event.type) {
    case 'turn-started':
      state.openTurn = { first: openTurn?.first ?? event, latest: event, isAccounted: false };
      if (openTurn && openTurn.latest.provider === event.provider) state.openTurn.session = openTurn.session;
      if (current && state.passed.get(current.started.file)?.digest !== current.started.digest)
        state.passed.delete(current.started.file);
      break;
    case 'agent-used':
      state.agentCalls.push(event);
      state.spent.calls.push(event);
      if (openTurn && event.role === 'generator')
        Object.assign(openTurn, { isAccounted: true, session: event.session ?? openTurn.session });
      break;
    case 'turn-returned':
      if (openTurn) openTurn.returned = event;
      break;
    case 'turn-finished':
      finishTurn(state, event);
      break;
    case 'checked':
      state.validations.push((state.verdict = event));
      current?.validations.push(event);
      if (last) last.checked ??= event;
      break;
    case 'rolled-back':
      if (last) last.rolledBack = event;
      Object.assign(state, { head: event.commit, verdict: undefined });
      break;
    case 'escalated':
      if (current) current.escalated = event;
      break;
    default:
  }
}

function startCommitOf(state: RunState, { file, digest }: EventOf<'increment-started'>): string {
  const earlier = state.incrementRuns.find(({ started }) => started.file === file && started.digest === digest);
  return earlier?.startCommit ?? state.lastPassedCommit ?? state.seeded?.baseCommit ?? '';
}

function finishTurn(state: RunState, turn: EventOf<'turn-finished'>): void {
  if (!state.openTurn) throw new Error('A turn finished that had not started.');
  const attempt = { number: turn.attempt, started: state.openTurn.latest, turn, plan: state.plan };
  state.attempts.push(attempt);
  state.current?.attempts.push(attempt);
  Object.assign(state, { head: turn.commit, openTurn: undefined, verdict: undefined });
}

/** The pass was of fewer checks, so it is neither the attempt's result nor one to roll back to. */
function checkAgain(state: RunState): void {
  state.verdict = undefined;
  if (!state.current) return;
  state.current.validations = [];
  delete state.current.attempts.at(-1)?.checked;
}

/** The workspace or the checks have changed, so an unfinished turn's prompt is out of date too. */
function outdate(state: RunState): void {
  state.verdict = undefined;
  if (!state.openTurn?.returned) state.openTurn = undefined;
}
