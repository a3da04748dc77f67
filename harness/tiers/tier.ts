import type { App } from '../browser/runner/job.js';
import type { Check, Outcome, TierName } from '../model/check.js';
import type { ReportPart } from '../model/report-part.js';
import type { AssertionResult, Validation } from '../model/results.js';
import type { Changes } from '../spec/changes.js';
import type { ListedSpec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import type { Redactor } from '../system/redactor.js';
import type { CodeSandbox } from '../system/sandbox.js';
import type { CommandCache } from './commands/command-cache.js';
import type { Provisions, Wallet } from './provisions.js';
import type { DevServer } from './routes/dev-server.js';
import type { Services } from './services/services.js';
import type { Tree } from './tree.js';
import type { Warm } from './warm.js';

/** What it takes to start a child process for a run. */
export interface Host {
  env: Environment;
  redactor: Redactor;
  signal: AbortSignal;
  /** For every process that runs the workspace's code. Absent unless the spec has `sandbox`. */
  sandbox?: CodeSandbox;
  /** Shows what a long command is doing. */
  onProgress?: (text: string) => void;
}

/** A tree, and all that it takes to run checks on it. */
export interface Site extends Host {
  spec: ListedSpec;
  /** Those that may run here, in order. */
  checks: Check[];
  tree: Tree;
  /** Absent under `validate`, which has no earlier state. */
  changes: Changes | undefined;
  /** The folder for this validation's output. */
  logs: string;
  /** Absent in the clean room and under `--no-cache`. */
  cache: CommandCache | undefined;
  warm: Warm;
  /** Absent until they are started, and where only files are checked. `env` then has their variables. */
  services?: Services;
  /** Tells a service that the agent broke from one that the machine cannot run. */
  servicesStartOnSeed?: () => Promise<boolean>;
  /** Absent where Tier 3 does not run. */
  judge?: JudgeAdapter;
  /** What each plugin has set up, by its name. */
  provisions?: Map<string, Provisions>;
  wallet?: Wallet;
  /** Whether what passes is pictured too, as it is for a report. */
  keepsPictures?: boolean;
  /** Takes its place for the routes. */
  picturesRoutes?: boolean;
  /** The folder in which the app's processes and pages leave the scripts that ran, where that is asked for. */
  coverage?: string;
  /** The checks that are likeliest to fail, which go first where the order is free. */
  suspects?: string[];
  /** Whether this check's failure is all that the caller needs. What has not run by then is not run. */
  stopsAt?: (id: string) => boolean;
  /** Whether each failure is to have a second try. A tier that can give it one at once says so in `secondTry`. */
  isRetried?: boolean;
  onStep(step: string): void;
  /** Lets a failure through if it is no worse than on the starting tree. */
  tolerate?(outcome: Outcome): Outcome;
  /** Called once the app is up and its users are logged in. */
  whileServed?(app: App, context: TierContext): Promise<void>;
  /** Gets, as each tier ends, the outcomes that no later tier can overturn. */
  onOutcomes?(final: Outcome[]): void;
}

export interface TierContext extends Site {
  /** The ids of the checks to run. A tier does no work for any other. */
  chosen: Set<string>;
  /** A tier that takes long tells of each outcome as it lands, so that others can start or stop. */
  onOutcome(outcome: Outcome): void;
  /** Fires at a failure that `stopsAt` accepts. The tier then returns what it has. */
  enough: AbortSignal;
}

/** The id of the check whose failure was enough. */
export function stoppedAt({ enough }: TierContext): string | undefined {
  return enough.reason as string | undefined;
}

export interface Tier {
  /** The `tier` of its checks. */
  name: TierName;
  /** The title of its block in the suite. Absent if its checks join the block of another tier with its name. */
  title?: string;
  plan(spec: ListedSpec): Check[];
  /** Why it cannot run after these outcomes, if so. By default, a failed check that `prepares` holds it back. */
  blockedBy?(earlier: Outcome[]): string | undefined;
  /** The ids of earlier checks whose pass it may overturn. */
  overturns?: string[];
  /** If given, it starts once these checks have passed, beside the earlier tiers. If it is then blocked, its results are dropped. */
  needs?(context: TierContext): string[] | undefined;
  /** Starts what is slow to start, while the earlier tiers run. */
  warmUp?(context: TierContext): Promise<void>;
  run(context: TierContext, shared: Shared): Promise<TierResult>;
}

export type TierResult = Pick<Validation, 'outcomes'> & Partial<Validation> & { part?: ReportPart };

/** What one tier leaves running for the next. */
export interface Shared {
  server?: DevServer;
  /** Each assertion that was judged or replayed, and when. */
  graded?: AssertionResult[];
}

/** `replay` calls the judge only where a recording will not do, `rejudge` always or for some ids, and `frozen` never. */
export type Judging = 'replay' | 'rejudge' | 'frozen' | { rejudge: string[] };

export interface JudgeAnswer {
  finished: boolean;
  summary: string;
  /** The lines worth reading, and the end of all that it printed. */
  output: string;
  printed: string;
}

export interface JudgeAdapter {
  mode: Judging;
  /** The text of each assertion's recording, as read at the start or made since. */
  recordings: Map<string, string>;
  /** By the assertion's id, its latest result in this run, where that is a failure. */
  failures: Map<string, AssertionResult>;
  /** By the assertion's id, the agent's reason against that failure, until a judge has heard it. */
  disputes: Map<string, string>;
  /** With `frozen`: the steps of a failure are replayed in place of a recording. */
  replaysFailures?: true;
  /** Where new ones go, if not to the spec's own folder. */
  recordsTo?: string;
  /** Returns undefined if the budget is spent. */
  ask(prompt: string, mcp: { name: string; url: string }, appUrl: string): Promise<JudgeAnswer | undefined>;
  /** A digest of each file that would ship. */
  fingerprint(): Promise<Map<string, string>>;
  /** Puts files back as they were committed. The user's own folder is left as it is. */
  restore(files: string[]): Promise<void>;
}
