import { failed } from '../model/check.js';
import type { Trial } from '../spec/trials.js';
import type { Usage } from '../model/usage.js';
import { isInterruption, type Ending } from '../store/events.js';
import type { Report } from './report.js';

/** All that a summary needs of a trial. It crosses from shard to shard in Vitest's blob reports. */
export interface TrialResult extends Trial {
  ending: Ending;
  attempts: number;
  usage: Usage;
  durationMs: number;
  /** As the agent itself reported them. */
  models: string[];
  modelsAsked: string[];
  failedAtTheEnd: string[];
  failedOnTheWay: string[];
  seedCommit: string | null;
  runDirectory: string;
}

export function trialResultOf(trial: Trial, report: Report): TrialResult {
  const { ending, attempts, usage, durationMs, history, checks, runDirectory } = report;
  const distinct = (values: (string | null)[]): string[] => [...new Set(values.filter((value) => value !== null))];
  return {
    ...trial,
    ending,
    attempts,
    usage,
    durationMs,
    models: distinct(history.map(({ modelUsed }) => modelUsed)),
    modelsAsked: distinct(history.map(({ model }) => model)),
    failedAtTheEnd: checks.filter(failed).map(({ id }) => id),
    failedOnTheWay: distinct(history.flatMap(({ failing }) => failing ?? [])),
    seedCommit: report.seedCommitSha,
    runDirectory,
  };
}

/** An abort says nothing about the agent, so it is in no rate. */
export function reachedVerdict({ ending }: { ending: Ending }): boolean {
  return !isInterruption(ending);
}
