import { readFileSync } from 'node:fs';
import type { ErrorRules } from '../observer/errors.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { FormOutline } from '../../spec/users.js';
import type { StorageState } from '../session.js';
import type { Launch } from '../chromium.js';

export const JOB_VARIABLE = 'HARNESS_PLAYWRIGHT_JOB';
/** In the runner's scratch folder. */
export const REPORT_FILE = 'report.json';

export interface App {
  url: string;
  wallet?: StorageState;
  /** Those who have logged in. */
  users?: string[];
  /** Where their sessions are lent. */
  sessionsUrl?: string;
  /** Until this time, a part of the app that does not listen may still be starting. */
  startingUntil?: number;
  loginForms?: FormOutline[];
  errorRules: ErrorRules;
  takesPictures?: boolean;
  coverage?: string;
}

/** What `playwright.config.ts` and our own test files are told. While tests are only listed, it has no browser. */
export interface PlaywrightJob {
  project: 'routes' | 'tests' | 'replays';
  files?: string[];
  /** The user as whom each file's tests start, if any. */
  usersOfFiles?: Record<string, string | undefined>;
  launch?: Launch;
  artifacts?: Smoke['artifacts'];
  app?: App;
  timeoutMs?: number;
  outputDir?: string;
  /** The routes' workers get their orders at this socket. */
  routes?: { socket: string };
  /** With more than one, the replays only look, and none resets the app. */
  workers?: number;
  replay?: {
    navigationTimeoutMs: number;
    resetTimeoutMs: number;
    /** Where the harness resets the app, logs users in and shows the mailbox. */
    supportUrl: string;
    picturesUsers: boolean;
    takesPictures: boolean;
  };
}

export function readJob(): PlaywrightJob & { scratch: string } {
  const file = process.env[JOB_VARIABLE];
  if (!file)
    throw new Error('This configuration is for Tier 2 of a spec. Run `harness validate SPEC --workspace DIR`.');
  return JSON.parse(readFileSync(file, 'utf8'));
}
