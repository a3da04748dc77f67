import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { outcomeSchema } from '../../spec/check.js';
import { routeResultSchema } from '../../spec/results.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { Wallet } from '../chain/exposure.js';

export const JOB_VARIABLE = 'HARNESS_PLAYWRIGHT_JOB';
export const ROUTES_PROJECT = 'routes';
/** The attachment in which a route's test returns its outcomes. */
export const VISIT_ATTACHMENT = 'harness-visit';

/** What `playwright.config.ts` and the routes' tests are told. */
export interface PlaywrightJob {
  root: string;
  userFiles: string[];
  outputDir: string;
  report: string;
  /** Absent while the tests are only listed. */
  app?: { smoke: Smoke; url: string; chromium: string; wallet?: Wallet };
  timeoutMs: number;
}

export const visitSchema = z.object({ outcomes: z.array(outcomeSchema), route: routeResultSchema });
export type Visit = z.output<typeof visitSchema>;

export function readPlaywrightJob(): PlaywrightJob {
  const file = process.env[JOB_VARIABLE];
  if (!file)
    throw new Error('This configuration is for Tier 2 of a spec. Run `harness validate SPEC --workspace DIR`.');
  return JSON.parse(readFileSync(file, 'utf8')) as PlaywrightJob;
}

/** The longest that all the waits of one route's visits can add up to. */
export function routeTimeoutMs({ defaults }: Smoke): number {
  return 3 * defaults.timeoutMs + defaults.hydrationTimeoutMs + 15_000;
}
