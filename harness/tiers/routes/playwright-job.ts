import { readFileSync } from 'node:fs';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { Wallet } from '../chain/exposure.js';
import type { Launch } from './chromium.js';

export const JOB_VARIABLE = 'HARNESS_PLAYWRIGHT_JOB';

/** What `playwright.config.ts` and the replays' hooks are told. */
export interface PlaywrightJob {
  root: string;
  userFiles: string[];
  outputDir: string;
  report: string;
  /** Absent while the tests are only listed. */
  app?: { smoke: Smoke; url: string; chromium: Launch; wallet?: Wallet };
  timeoutMs: number;
}

export function readPlaywrightJob(): PlaywrightJob {
  const file = process.env[JOB_VARIABLE];
  if (!file)
    throw new Error('This configuration is for Tier 2 of a spec. Run `harness validate SPEC --workspace DIR`.');
  return JSON.parse(readFileSync(file, 'utf8')) as PlaywrightJob;
}
