import { availableParallelism } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig, type PlaywrightTestProject } from '@playwright/test';
import { readPlaywrightJob, ROUTES_PROJECT, routeTimeoutMs } from './harness/tiers/routes/playwright-job.js';

// Tier 2 runs Playwright's test runner with this configuration, compiled, and hands it the spec as a job.
const { app, root, userFiles, outputDir, report, timeoutMs } = readPlaywrightJob();

function filesProject(name: string, files: string[]): PlaywrightTestProject {
  let testDir = path.dirname(files[0] ?? root);
  while (testDir !== '/' && !files.every((file) => file.startsWith(`${testDir}/`))) testDir = path.dirname(testDir);
  return { name, testDir, testMatch: files.map((file) => new RegExp(`^${file.replace(/[^\w/]/g, '\\$&')}$`)) };
}

// The user's tests share one server and may change its state, so they run one at a time, after the routes. A teardown
// project runs after its owner whether or not that passed.
const userProjects = userFiles.length > 0 ? [{ ...filesProject('tests', userFiles), workers: 1 }] : [];
const routesFile = fileURLToPath(new URL('./harness/tiers/routes/routes.playwright.js', import.meta.url));
const routesProjects = app?.smoke.routes.length
  ? [
      {
        ...filesProject(ROUTES_PROJECT, [routesFile]),
        fullyParallel: true,
        timeout: routeTimeoutMs(app.smoke),
        teardown: userProjects[0]?.name,
      },
    ]
  : [];

export default defineConfig({
  projects: [...routesProjects, ...userProjects],
  // A worker needs a core for itself and one for its browser; on two cores a second worker is slower than none.
  workers: Math.min(4, Math.max(1, Math.floor(availableParallelism() / 2))),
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
    launchOptions: { executablePath: app?.chromium },
    screenshot: app?.smoke.artifacts.screenshots ? 'only-on-failure' : 'off',
    trace: app?.smoke.artifacts.traces ? 'retain-on-failure' : 'off',
  },
});
