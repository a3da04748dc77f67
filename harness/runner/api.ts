import path from 'node:path';
import { judgingOf, optionsFromEnvironment, wholeNumber } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { prepareJob } from '../job/prepare.js';
import type { HarnessEvent } from '../loop/host.js';
import { unstartedReport, type Report } from '../report/report.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { Abort, messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { launchLoop } from './launch.js';

export interface RunOptions {
  /** The path of the spec. */
  spec: string;
  maxAttempts?: number;
  /** As `--agent`. */
  agent?: string;
  /** As `--record`. */
  record?: string;
  /** As `--continue`. */
  continue?: string;
  frozen?: boolean;
  /** True, or the ids of some assertions. */
  rejudge?: boolean | string[];
  /** Default: this process's. */
  env?: Environment;
  signal?: AbortSignal;
  /** If it throws or rejects, that becomes a warning of the run. */
  onEvent?(event: HarnessEvent): unknown;
}

export interface RunError {
  kind: Exclude<Ending['kind'], 'passed'>;
  message: string;
}

export type RunResult =
  { tag: 'Ok'; ok: true; report: Report } | { tag: 'Err'; ok: false; error: RunError; report: Report };

/** Runs a spec to its end. It never throws and never exits the process. */
export async function run(options: RunOptions): Promise<RunResult> {
  const warnings = new Set<string>();
  const verdict = await verdictOf(options, warnings).catch((error: unknown) =>
    error instanceof Abort ? endedEarly(error.code, error.message) : endedEarly('infrastructure', messageOf(error)),
  );
  const known = verdict.report ?? unstartedReport(path.resolve(options.spec), verdict.ending);
  // One that came with the last event was too late for the run's own log.
  const report = { ...known, warnings: [...new Set([...known.warnings, ...warnings])] };
  const { kind, message } = report.ending;
  if (kind === 'passed') return { tag: 'Ok', ok: true, report };
  const failing = report.validation.findings.map(({ id }) => id).join(', ');
  return { tag: 'Err', ok: false, error: { kind, message: message ?? `Checks did not pass: ${failing}` }, report };
}

async function verdictOf(options: RunOptions, warnings: Set<string>): Promise<Verdict> {
  const { env = process.env, signal = new AbortController().signal } = options;
  if (signal.aborted) return endedEarly('cancelled', 'The run was cancelled.');
  const fromEnv = optionsFromEnvironment(env);
  const settings: JobOptions = {
    ...fromEnv,
    maxAttempts: wholeNumber('maxAttempts', options.maxAttempts?.toString()) ?? fromEnv.maxAttempts,
    agent: { ...fromEnv.agent, agent: options.agent ?? fromEnv.agent?.agent },
    judging: judgingOf(options.frozen, options.rejudge) ?? fromEnv.judging,
    continue: options.continue ?? fromEnv.continue,
    record: options.record && path.resolve(options.record),
  };
  const { job } = await prepareJob(options.spec, settings, env, signal).catch((error: unknown) => {
    throw signal.aborted ? new Abort('cancelled', 'The run was cancelled.') : error;
  });
  return launchLoop(job, {
    env,
    signal,
    async onEvent(event, warn): Promise<void> {
      try {
        await options.onEvent?.(event);
      } catch (error) {
        const warning = `The onEvent listener threw: ${messageOf(error)}`;
        if (warnings.size < 10 && !warnings.has(warning)) warn(warning);
        if (warnings.size < 10) warnings.add(warning);
      }
    },
  });
}
