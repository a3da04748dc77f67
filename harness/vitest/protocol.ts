import type { Verdict } from '../report/verdict.js';
import type { Outcome } from '../spec/check.js';

export const SPEC_ID = 'harness:spec';
export const RUN_ID = 'harness:run';
/** The key under which a suite injects the path of the socket to ask. */
export const SOCKET_KEY = 'harnessSocket';

/** What a suite is told: how its spec ended, or why it was not started. A save in watch mode leaves some ids out. */
export type Answer = (Pick<Verdict, 'ending' | 'outcomes'> & { leftOut?: string[] }) | { skipped: string };

declare module 'vitest' {
  interface ProvidedContext {
    harnessSocket: string;
  }
  interface TaskMeta {
    outcome?: Outcome;
  }
}
