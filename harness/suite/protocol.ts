import type { TrialResult } from '../report/trial-result.js';
import type { Verdict } from '../report/verdict.js';
import type { Outcome } from '../model/check.js';
import type { Trial } from '../spec/trials.js';

export const SPEC_ID = 'harness:spec';
export const RUN_ID = 'harness:run';
/** The key under which a suite injects the path of the socket to ask. */
export const SOCKET_KEY = 'harnessSocket';

/** What a trial's suite carries to the reporter that sums up its matrix, through a blob report if need be. */
export interface TrialNote {
  specName: string;
  specFile: string;
  digest: string;
  planned: Trial[];
  directory: string;
  result: TrialResult;
}

/** What a suite is told: how its spec ended, or why it was not started. A save in watch mode leaves some ids out. */
export type Answer =
  (Pick<Verdict, 'ending' | 'outcomes'> & { leftOut?: string[]; trial?: TrialNote }) | { skipped: string };

declare module 'vitest' {
  interface ProvidedContext {
    harnessSocket: string;
  }
  interface TaskMeta {
    outcome?: Outcome;
    trial?: TrialNote;
  }
}
