import { settle, type Outcome } from '../model/check.js';
import type { ReportPart } from '../model/report-part.js';
import { NOTHING_USED, type Usage } from '../model/usage.js';
import type { EventOf } from './events.js';
import type { Increment } from './plan.js';

export interface Attempt {
  number: number;
  started: EventOf<'turn-started'>;
  turn: EventOf<'turn-finished'>;
  /** The one in force at its turn. */
  plan: RunState['plan'];
  /** The first checks after its turn. */
  checked?: EventOf<'checked'>;
  rolledBack?: EventOf<'rolled-back'>;
}

/** The work on one increment in one cycle, which is what a budget is for. */
export interface IncrementRun {
  started: EventOf<'increment-started'>;
  /** The commit from which the work on this brief began, in this cycle or an earlier one. */
  startCommit: string;
  attempts: Attempt[];
  validations: EventOf<'checked'>[];
  escalated?: EventOf<'escalated'>;
}

/** A turn that has begun and is not committed yet. An interruption makes it begin more than once. */
export interface OpenTurn {
  first: EventOf<'turn-started'>;
  latest: EventOf<'turn-started'>;
  isAccounted: boolean;
  /** The conversation to go on with, if its provider cut it off. */
  session?: EventOf<'agent-used'>['session'];
  returned?: EventOf<'turn-returned'>;
}

/** All that the event log says about a run. */
export interface RunState {
  started: EventOf<'run-started'>;
  /** The latest. */
  plan: EventOf<'run-started' | 'cycle-started' | 'resumed'>;
  seeded?: EventOf<'seeded'>;
  /** The history's latest commit. */
  head?: string;
  /** Those whose turn finished, in order. */
  attempts: Attempt[];
  /** Every run of the checks. */
  validations: EventOf<'checked'>[];
  /** The validation of the workspace as it now is, if there is one. */
  verdict?: EventOf<'checked'>;
  incrementRuns: IncrementRun[];
  /** The one under way. */
  current?: IncrementRun;
  openTurn?: OpenTurn;
  edits: EventOf<'edits-committed'>[];
  /** By PRD file, unless the agent has since worked on another brief of it. */
  passed: Map<string, EventOf<'increment-passed'>>;
  lastPassedCommit?: string;
  /** The latest commit that passed and needs no approval, or has one. Its tests are the originals from then on. */
  accepted?: { commit: string; at: string };
  guardPasses: EventOf<'guarded'>[];
  /** What each assertion, guard and request says, by its check's id. */
  statements: Record<string, string>;
  deliveries: EventOf<'delivered'>[];
  approvals: EventOf<'approved'>[];
  /** Every call of an agent, aborted ones too. */
  agentCalls: EventOf<'agent-used'>[];
  /** What counts against the present budget. Time in which no process had the run does not. */
  spent: { calls: EventOf<'agent-used'>[]; ms: number };
  warnings: EventOf<'warning'>[];
  /** What each plugin has said of the run, by its name. */
  parts: Record<string, ReportPart>;
  /** The time for which a process had the run. */
  activeMs: number;
  /** The time of the latest event. */
  updatedAt: string;
  finished?: EventOf<'run-finished'>;
}

export const EDIT_TITLES: Record<EventOf<'edits-committed'>['by'], string> = {
  user: 'Edits by the user',
  run: 'What the run left uncommitted',
  unknown: 'Changes found after a crash',
  branch: 'The branch',
};

export function idsWhere(checked: EventOf<'checked'> | undefined, test: (outcome: Outcome) => boolean): string[] {
  return checked?.validation.outcomes.filter(test).map(({ id }) => id) ?? [];
}

/** Those for a brief that has since been edited no longer count. */
export function guardsOf({ guardPasses, plan }: RunState): EventOf<'guarded'>['guards'] {
  return guardPasses
    .filter(({ digest }) => plan.increments.some((each) => each.digest === digest))
    .flatMap(({ guards }) => guards);
}

export function warningsOfCycle({ warnings, plan }: RunState): string[] {
  return warnings.filter(({ cycle }) => cycle === plan.cycle).map(({ message }) => message);
}

export function editedByUser(edits: RunState['edits'], since = ''): string[] {
  return edits.filter(({ by, at }) => by === 'user' && at > since).flatMap(({ files }) => files);
}

export function deliveredBranch({ deliveries }: RunState): string | undefined {
  return deliveries.findLast(({ to }) => to)?.to?.branch;
}

export function wonDispute({ checked }: Attempt): boolean {
  return checked?.validation.semantic?.assertions.some(({ dispute }) => dispute?.upheld) ?? false;
}

/** Those that count against the limit. One in which the agent showed the judge to be wrong does not. */
export function attemptsCharged({ attempts }: Pick<RunState, 'attempts'>): number {
  return attempts.filter((attempt) => !wonDispute(attempt)).length;
}

export function attemptsSpent({ attempts }: Pick<RunState, 'attempts'>): number {
  // An attempt whose checks were cut short by an abort is not spent.
  return attempts.filter((attempt, index) => attempt.checked ?? attempt.turn.blocked ?? attempts[index + 1]).length;
}

export function lastAttemptNumber({ attempts }: RunState): number {
  return attempts.at(-1)?.number ?? 0;
}

/** The number of the last attempt that the present budget allows. */
export function lastAllowedAttempt(state: RunState): number {
  const latest = state.incrementRuns.at(-1);
  // After a pass no increment is under way, and the budget was that of the last.
  const counted = state.current ?? (latest?.started.cycle === state.plan.cycle ? latest : undefined);
  return lastAttemptNumber(state) - (counted ? attemptsCharged(counted) : 0) + state.plan.maxAttempts;
}

/** The verdict on the workspace as it now is: an earlier attempt's passes say nothing about it. */
export function latestOutcomes({ plan, verdict }: RunState): Outcome[] {
  const checks = (verdict?.checkIds ?? plan.checkIds).map((id) => ({ id }));
  return settle(checks, verdict?.validation.outcomes ?? [], 'the run ended before this check');
}

/** Whether the increment, as it now reads, has passed in this run or was in the project already. */
export function isDone({ started, passed, incrementRuns }: RunState, { file, digest }: Increment): boolean {
  if (passed.has(file)) return passed.get(file)?.digest === digest;
  const wasReworked = incrementRuns.some(
    (each) => each.started.file === file && each.started.digest !== digest && each.attempts[0],
  );
  return started.inProject.includes(digest) && !wasReworked;
}

/** A call that was cut off may have reported nothing, which must not make the budget unknowable for good. */
export function usageInBudget({ spent }: RunState): Usage[] {
  return spent.calls.map(({ usage, interrupted }) =>
    interrupted
      ? { ...NOTHING_USED, ...Object.fromEntries(Object.entries(usage).filter(([, amount]) => amount !== null)) }
      : usage,
  );
}

export function msInBudget({ spent, updatedAt }: RunState, now: number): number {
  return spent.ms + now - Date.parse(updatedAt);
}
