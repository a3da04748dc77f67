import type { Changes } from '../spec/changes.js';
import type { Check, Outcome } from '../spec/check.js';
import type { CommandResult, PlaywrightGate } from '../spec/results.js';
import type { ListedSpec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';
import type { Tree } from './tree.js';

/** What it takes to start a child process for a run. */
export interface Host {
  env: Environment;
  redactor: Redactor;
  signal: AbortSignal;
}

export interface TierContext extends Host {
  spec: ListedSpec;
  tree: Tree;
  /** Absent under `validate`, which has no earlier state. */
  changes: Changes | undefined;
  /** The folder for this round's output. */
  logs: string;
  /** What attempts share. The clean room has none. */
  cache: string | undefined;
  /** The path of the run's browser. */
  chromium(): Promise<string>;
  onStep(step: string): void;
}

export interface Tier {
  plan(spec: ListedSpec): Check[];
  /** Why the tier cannot run after these outcomes of the earlier tiers, if so. */
  heldBackBy?(earlier: Outcome[]): string | undefined;
  run(context: TierContext): Promise<TierResult>;
}

export interface TierResult {
  outcomes: Outcome[];
  commandResults?: CommandResult[];
  playwrightGate?: PlaywrightGate;
}
