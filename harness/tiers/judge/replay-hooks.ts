import { execSync } from 'node:child_process';
import { expect, test } from '@playwright/test';
import { readPlaywrightJob } from '../routes/playwright-job.js';
import { TIME_ATTACHMENT } from './replay-window.js';
import { STEP_TIMEOUT_MS } from './steps.js';

export interface ReplaySettings {
  origin: string;
  workspace: string;
  navigationTimeoutMs: number;
  hasWallet: boolean;
  reset?: { command: string; timeoutMs: number };
}

/** Called at the end of each recording's copy: gives it the fresh start that the judge had. */
export function prepareReplay({ origin, workspace, navigationTimeoutMs, reset, hasWallet }: ReplaySettings): void {
  test.describe.configure({ timeout: 4 * navigationTimeoutMs + 60_000 + (reset?.timeoutMs ?? 0) });
  test.use({ baseURL: origin, actionTimeout: STEP_TIMEOUT_MS, navigationTimeout: navigationTimeoutMs });
  // The key comes with the job, since the text of this file's copy may be quoted in a failure.
  if (hasWallet) test.use({ storageState: readPlaywrightJob().app?.wallet });
  if (reset)
    test.beforeEach(() => void execSync(reset.command, { cwd: workspace, timeout: reset.timeoutMs, stdio: 'ignore' }));
  const noteTime = (): Promise<void> => test.info().attach(TIME_ATTACHMENT, { body: new Date().toISOString() });
  test.beforeEach(noteTime);
  test.afterEach(noteTime);
  test.afterEach(({ page }) => {
    if (page.url() !== 'about:blank') expect(new URL(page.url()).origin, 'the page stays on the app').toBe(origin);
  });
}
