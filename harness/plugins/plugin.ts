import type { z } from 'zod';
import type { Check, Cost } from '../model/check.js';
import type { ReportPart } from '../model/report-part.js';
import type { Problem } from '../spec/parse/problems.js';
import type { OwnCommand, Spec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import type { Provisions } from '../tiers/provisions.js';
import type { Host, Tier } from '../tiers/tier.js';

/** The default export of a module that a spec lists in `plugins`. */
export interface Plugin {
  /** Its key in `report.json`. */
  name: string;
  tiers?: PluginTier[];
  /** Its own keys of the spec, whose values are then properties of `spec`. */
  keys?(zod: typeof z): z.ZodRawShape;
  /** Its own keys of a contract's assertion. */
  assertionKeys?(zod: typeof z): z.ZodRawShape;
  /** Mistakes that no single key shows. */
  problems?(spec: Spec): Problem[];
  /** The shell lines that it runs, which are held to the spec's rules. */
  commands?(spec: Spec): OwnCommand[];
  /** What the agent is told. */
  rules?(spec: Spec): string[];
  /** What a verdict of `spec` leaves out, where `whole` is the spec as written. */
  caveats?(whole: Spec, spec: Spec, isJudged: boolean): string[];
  /** What no agent and no check may get. */
  secrets?(spec: Partial<Spec>, env: Environment): { variables: string[]; values: string[]; folders: string[] };
  /** The cost of any check, of its own or not, that it makes dearer. */
  costOf?(check: Check, spec: Spec): Cost | undefined;
  /** If setting it up is paid for: the spec with it switched off, for a validation that must be free. */
  switchedOff?(spec: Spec): Partial<Spec> | undefined;
  /** Runs once, before any agent is paid. */
  setUp?(host: PluginHost): Promise<Provisions | undefined>;
  /** For `harness doctor`: probes by their subject. Each says what it found, or throws. */
  probes?(spec: Spec, host: Host & { mayConnect: boolean }): Record<string, () => Promise<string> | string>;
  /** For `harness clean`: releases what killed runs have left. */
  clean?(env: Environment): Promise<{ message: string; isComplete: boolean }>;
  /** Turns an event that an earlier release stored into one of today's. */
  migrateEvent?(event: Record<string, unknown>): Record<string, unknown>;
}

export interface PluginTier extends Tier {
  /** The built-in tier that it follows. By default, `commands`. */
  after?: 'commands' | 'routes' | 'semantic';
}

export interface PluginHost extends Host {
  spec: Spec;
  /** Runs however the run ends. Register it before what it undoes. */
  onTearDown(tearDown: () => Promise<void>): void;
  /** Updates the plugin's part of the report. */
  report(part: ReportPart): void;
  note(message: string): void;
  warn(message: string): void;
}
