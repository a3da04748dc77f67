import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig, type Project } from '@playwright/test';
import { readJob, type PlaywrightJob } from './harness/browser/runner/job.js';
import { storageStateVariable } from './harness/spec/users.js';
import './harness/tiers/user-tests/imports/register.js';

// Every browser check runs with this configuration, compiled. The harness hands it a job, which names one project.
const { project, launch, artifacts, app, replay, timeoutMs, outputDir, scratch, ...job } = readJob();
const ownFile = (file: string): string => fileURLToPath(new URL(`./harness/${file}`, import.meta.url));
const files = job.files ?? [ownFile('tiers/routes/visit/route-tests.js')];

let testDir = path.dirname(files[0] ?? scratch);
while (testDir !== '/' && !files.every((file) => file.startsWith(`${testDir}/`))) testDir = path.dirname(testDir);

const PROJECTS: Record<PlaywrightJob['project'], Project> = {
  // The smoke file's routes. A visit takes its own trace, if it is asked to.
  routes: {},
  // The files in a spec's `tests.playwright`.
  tests: { use: { trace: artifacts?.traces ? 'retain-on-failure' : 'off' } },
  // The judge's recordings. A trace would show their steps, which the generator must not see.
  replays: {
    timeout: 6 * (replay?.navigationTimeoutMs ?? 0) + 60_000 + (replay?.resetTimeoutMs ?? 0),
    use: { trace: 'off', navigationTimeout: replay?.navigationTimeoutMs },
  },
};

const matching = (some: string[]): RegExp[] => some.map((file) => new RegExp(`^${file.replace(/[^\w/]/g, '\\$&')}$`));

/** The project, once for each user as whom some of its files run. */
const projects = [...new Set(files.map((file) => job.usersOfFiles?.[file]))].map((user): Project => {
  // A fixture keeps that file current.
  const asUser = user !== undefined && app && { storageState: process.env[storageStateVariable(user)] };
  return {
    ...PROJECTS[project],
    name: user === undefined ? project : `${project} as ${user}`,
    metadata: { user },
    testMatch: matching(files.filter((file) => job.usersOfFiles?.[file] === user)),
    use: { ...PROJECTS[project].use, ...asUser },
  };
});

export default defineConfig({
  testDir,
  projects,
  // The tests share one server, and most may change its state.
  workers: job.workers ?? 1,
  // Each test of a routes' runner whose Chromium or harness has gone would fail in a new worker.
  maxFailures: job.routes && 2,
  globalTimeout: timeoutMs,
  forbidOnly: true,
  updateSnapshots: 'none',
  respectGitIgnore: false,
  // As when it is installed. Playwright would compile our code to CommonJS for a CommonJS file, and fail on `import.meta`.
  build: { external: [`${ownFile('')}**`] },
  captureGitInfo: { commit: false, diff: false },
  outputDir: outputDir ?? path.join(scratch, 'output'),
  reporter: job.routes ? 'dot' : [[ownFile('browser/runner/reporter.js')], ['dot']],
  use: {
    baseURL: app?.url,
    ignoreHTTPSErrors: true,
    storageState: app?.wallet,
    launchOptions: launch,
    screenshot: artifacts?.screenshots ? 'only-on-failure' : 'off',
  },
});
