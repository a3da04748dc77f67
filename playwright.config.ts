import path from 'node:path';
import { defineConfig } from '@playwright/test';
import { readPlaywrightJob } from './harness/tiers/routes/playwright-job.js';
import './harness/tiers/user-tests/imports/register.js';

// The user's Playwright files and the judge's recordings run with this configuration, compiled, which is handed a job.
const { app, root, userFiles, outputDir, report, timeoutMs } = readPlaywrightJob();

let testDir = path.dirname(userFiles[0] ?? root);
while (testDir !== '/' && !userFiles.every((file) => file.startsWith(`${testDir}/`))) testDir = path.dirname(testDir);

export default defineConfig({
  name: 'tests',
  testDir,
  testMatch: userFiles.map((file) => new RegExp(`^${file.replace(/[^\w/]/g, '\\$&')}$`)),
  // The tests share one server and may change its state.
  workers: 1,
  globalTimeout: timeoutMs,
  forbidOnly: true,
  updateSnapshots: 'none',
  respectGitIgnore: false,
  captureGitInfo: { commit: false, diff: false },
  outputDir,
  reporter: [['json', { outputFile: report }], ['dot']],
  use: {
    baseURL: app?.url,
    ignoreHTTPSErrors: true,
    storageState: app?.smoke.defaults.requiresWallet ? app.wallet : undefined,
    launchOptions: app?.chromium,
    screenshot: app?.smoke.artifacts.screenshots ? 'only-on-failure' : 'off',
    trace: app?.smoke.artifacts.traces ? 'retain-on-failure' : 'off',
  },
});
