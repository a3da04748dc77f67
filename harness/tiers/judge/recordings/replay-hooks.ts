import { expect, test } from '@playwright/test';
import { readJob } from '../../routes/playwright/job.js';
import { STEP_TIMEOUT_MS } from '../steps/step.js';

/** Called at the end of each recording's copy: gives it the fresh start that the judge had. */
export function prepareReplay(): void {
  const { app, replay } = readJob();
  const reset = replay?.reset;
  test.use({ actionTimeout: STEP_TIMEOUT_MS });
  const cwd = process.env.HARNESS_APP_DIR;
  if (reset) {
    test.beforeEach(async () => {
      const { execSync } = await import('../../../system/exec.js');
      const { status } = execSync(['/bin/sh', '-c', reset.command], { cwd, timeout: reset.timeoutMs, stdio: 'ignore' });
      expect(status, `Command failed: ${reset.command}`).toBe(0);
    });
  }
  // The ledger is searched between these two times. The runner's own start is before the reset, and its end too early.
  const noteTime = (): Promise<void> => test.info().attach('harness-time', { body: new Date().toISOString() });
  test.beforeEach(noteTime);
  test.afterEach(noteTime);
  test.afterEach(({ page }) => {
    if (page.url() !== 'about:blank') expect(new URL(page.url()).origin, 'the page stays on the app').toBe(app?.url);
  });
}
