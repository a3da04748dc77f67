import type { TrialResult } from '../report/trial-result.js';
import type { Verdict } from '../report/verdict.js';
import type { Outcome } from '../model/check.js';
import type { Trial } from '../spec/trials.js';

export const SPEC_ID = 'harness:spec';
export const RUN_ID = 'harness:run';
/** The key under which a suite injects its answer, or the path of the socket on which to ask for it. */
export const ANSWER_KEY = 'harnessAnswer';

/** What a trial's suite carries to the reporter that sums up its matrix, through a blob report if need be. */
export interface TrialNote {
  specName: string;
  specFile: string;
  digest: string;
  planned: Trial[];
  directory: string;
  result: TrialResult;
}

/** What a suite asks. `selected` has the names of the tests that Vitest will run. */
export interface Question {
  specPath: string;
  selected: string[];
}

/** What a suite is told: how its spec ended, or why it was not started. A save in watch mode leaves some ids out. */
export type Answer =
  (Pick<Verdict, 'ending' | 'outcomes'> & { leftOut?: string[]; trial?: TrialNote }) | { skipped: string };

/** What a test or its module carries to the reporters. */
export interface HarnessMeta {
  outcome?: Outcome;
  trial?: TrialNote;
}

declare module 'vitest' {
  interface ProvidedContext {
    harnessAnswer: string | Answer;
  }
}
