import { FORMAT_VERSION, type Ending } from '../store/events.js';
import { nextCommand } from '../report/next-command.js';
import { attemptsCharged, attemptsSpent, idsWhere, isDone, lastAllowedAttempt, type RunState } from '../store/state.js';
import { failed, holds } from '../model/check.js';
import { totalUsage, type Usage } from '../model/usage.js';
import { argsAfterMove } from '../store/moved-project.js';
import { holderOf } from '../store/lock.js';
import { nextStep, type Step } from '../loop/next-step.js';
import { readStatus } from '../store/status-file.js';
import type { StoredRun } from '../store/find-run.js';

/** Where a run stands, as `harness status --json` prints it. */
export interface RunStatus {
  formatVersion: number;
  specName: string;
  runDirectory: string;
  /** `died`: it has no ending, and no process. */
  state: 'running' | 'died' | Ending['kind'];
  /** A watch keeps a finished run open, so that one has a process too. */
  pid: number | null;
  activity: string | null;
  heartbeatAt: string | null;
  message: string | null;
  cycle: number;
  attempts: number;
  attemptsLeft: number;
  lastAllowedAttempt: number;
  increments: { file: string; done: boolean }[];
  /** By the latest checks, which may be older than the workspace. */
  passing: string[];
  failing: string[];
  notRun: string[];
  usage: Usage;
  /** The step that is under way, or that continuing begins with. */
  next: string | null;
  command: string | null;
}

export function statusOfRun({ directory, state }: Pick<StoredRun, 'directory' | 'state'>): RunStatus {
  const holder = holderOf(directory);
  const status = readStatus(directory);
  const { plan, finished, validations, current } = state;
  const passing = idsWhere(validations.at(-1), holds);
  const failing = idsWhere(validations.at(-1), failed);
  const known = new Set([...passing, ...failing]);
  const isRun = plan.mode === 'run';
  const step: Step = isRun ? nextStep(state) : { kind: 'check', attempt: 0 };
  return {
    formatVersion: FORMAT_VERSION,
    specName: plan.spec,
    runDirectory: directory,
    state: finished?.ending.kind ?? (holder ? 'running' : 'died'),
    pid: holder?.process.pid ?? null,
    activity: finished ? null : (status?.activity ?? null),
    heartbeatAt: status?.heartbeatAt ?? null,
    message: finished?.ending.message ?? null,
    cycle: plan.cycle,
    attempts: attemptsSpent(state),
    attemptsLeft: current ? Math.max(0, plan.maxAttempts - attemptsCharged(current)) : finished ? 0 : plan.maxAttempts,
    lastAllowedAttempt: lastAllowedAttempt(state),
    increments: plan.increments.map((increment) => ({ file: increment.file, done: isDone(state, increment) })),
    passing,
    failing,
    notRun: plan.checkIds.filter((id) => !known.has(id)),
    usage: totalUsage(state.agentCalls.map(({ usage }) => usage)),
    next: finished && (!isRun || step.kind === 'finish') ? null : describeStep(step, state),
    command: !isRun || (holder && !finished) ? null : nextCommand(movedTo(state, directory)),
  };
}

function movedTo(state: RunState, runDirectory: string): RunState {
  const args = argsAfterMove(state.plan.args, state.plan.runDirectory, runDirectory);
  return { ...state, plan: { ...state.plan, runDirectory, args } };
}

function describeStep(step: Step, state: RunState): string {
  switch (step.kind) {
    case 'seed':
      return 'seed the workspace';
    case 'open':
      return `begin increment ${step.increment}`;
    case 'generate':
    case 'continue':
    case 'repair':
      return `${step.kind}: the agent's attempt ${step.attempt} of ${lastAllowedAttempt(state)}`;
    case 'commit':
      return `commit attempt ${step.attempt}`;
    case 'check':
      return 'check the workspace';
    case 'guard':
      return 'plan what the change could break';
    case 'roll-back':
      return 'roll the last attempt back';
    case 'escalate':
      return 'escalate';
    case 'accept':
    case 'deliver':
      return 'deliver what passed';
    case 'finish':
      return `end as ${step.ending.kind}`;
  }
}
