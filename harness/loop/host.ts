import type { AgentEvent } from '../agents/agent.js';
import type { RunEvent } from '../store/events.js';
import type { Progress } from '../report/verdict.js';
import type { Check, Outcome } from '../model/check.js';
import type { Environment } from '../system/environment.js';
import type { CommandCache } from '../tiers/commands/command-cache.js';
import type { Warm } from '../tiers/warm.js';

export interface AttemptRequest {
  checks: Check[];
  runChecks(): Promise<Outcome[]>;
  /** The prompt for these failures, given all the outcomes. */
  promptFor(failures: Outcome[], outcomes: Outcome[]): string;
}

export interface AttemptResult {
  outcomes: Outcome[];
  /** Absent if nothing failed that a repair could fix. */
  repairPrompt?: string;
}

/** What a run sends to its listeners: each event of its log, live progress, and what its agent does. */
export type HarnessEvent =
  RunEvent | ({ type: 'progress' } & Progress) | { type: 'agent'; attempt: number; event: AgentEvent };

/** What the loop's process hands the loop. */
export interface LoopHost {
  env: Environment;
  signal: AbortSignal;
  /** Given where it outlasts this job, as in watch mode and in a resident. */
  warm?: Warm;
  /** Given in watch mode. */
  watch?: { cache: CommandCache };
  onEvent(event: HarnessEvent): void;
  onOutcomes?(final: Outcome[]): void;
  /** Subscribes to warnings from outside the run. */
  onWarning(listener: (message: string) => void): void;
  runAttempt(request: AttemptRequest): Promise<AttemptResult>;
}
