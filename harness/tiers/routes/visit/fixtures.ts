import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test as base } from '@playwright/test';
import { APP_FILE, readJob, type App } from '../../../browser/runner/job.js';
import type { Smoke } from '../../../spec/schemas/smoke.js';
import { ReusedPage } from './reused-page.js';

export type ServedApp = App & { smoke: Smoke };

export const test = base.extend<object, { reused: ReusedPage; app: ServedApp }>({
  reused: [
    async ({ browser }, use) => {
      const reused = new ReusedPage(browser);
      await reused.open();
      await use(reused);
    },
    { scope: 'worker', auto: true },
  ],
  // Holds the worker, with its page open, until the app's server is up.
  app: [
    async ({ browser, reused: _opened }, use) => {
      const { scratch, ownerPid } = readJob();
      const file = path.join(scratch, APP_FILE);
      while (!existsSync(file)) {
        if (!browser.isConnected()) throw new Error('Chromium ended before the server was up.');
        // Throws once the harness has gone.
        process.kill(ownerPid, 0);
        await sleep(20);
      }
      await use(JSON.parse(readFileSync(file, 'utf8')) as ServedApp);
    },
    { scope: 'worker', auto: true, timeout: 0 },
  ],
});
