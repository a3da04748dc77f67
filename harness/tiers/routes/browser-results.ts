import type { Attachment, Defect, Outcome } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits, type ListedSpec } from '../../spec/spec.js';
import { Abort, infrastructure } from '../../system/abort.js';
import { plain } from '../../system/text.js';
import { browserExposure } from '../chain/exposure.js';
import { importsApp } from '../user-tests/imports/redirect.js';
import type { TierContext } from '../tier.js';
import { UserTests, type UserTestResult } from '../user-tests/index.js';
import { findChromium } from './chromium.js';
import type { DevServer } from './dev-server.js';
import type { App } from './lane.js';
import { runPlaywright, type PlaywrightReport, type PlaywrightTest } from './playwright-runner.js';
import { visitRoutes } from './visit-routes.js';

const EVIDENCE = ['screenshot', 'trace'];

export interface BrowserResults {
  outcomes: Outcome[];
  routes: RouteResult[];
}

export function playwrightFiles(spec: ListedSpec): UserTests {
  return new UserTests('playwright:test', spec, spec.userTests.playwright);
}

/** Visits the routes and runs the user's Playwright files, and gives each result its check's id. */
export async function runInBrowser(smoke: Smoke, server: DevServer, context: TierContext): Promise<BrowserResults> {
  const { spec, chain } = context;
  if (smoke.routes.length + spec.userTests.playwright.length === 0) return { outcomes: [], routes: [] };
  if (smoke.defaults.requiresWallet) await chain?.topUp();
  const app = { ...browserExposure(chain, smoke, server.url), url: server.url };
  const visits = await visitRoutes(app, { ...context, signal: AbortSignal.any([context.signal, server.ended]) });
  context.signal.throwIfAborted();
  const tested = spec.userTests.playwright.length > 0 ? await runUserTests(app, server, context) : [];
  context.warm.browser.restock(smoke, context.env);
  return {
    outcomes: [...visits.flatMap(({ outcomes }) => outcomes), ...tested],
    routes: visits.flatMap(({ route }) => route ?? []),
  };
}

async function runUserTests(served: App, server: DevServer, context: TierContext): Promise<Outcome[]> {
  const { spec, env, redactor, logs, tree, warm } = context;
  const app = { ...served, chromium: (await warm.browser.get(env)).launch };
  const signal = AbortSignal.any([context.signal, server.ended]);
  server.wasActedOn = true;
  let report: PlaywrightReport;
  try {
    report = await runPlaywright(spec, { env, redactor, signal }, { app, logs, workspace: tree.folder });
  } catch (error) {
    if (context.signal.aborted || !server.ended.aborted || error instanceof Abort) throw error;
    return [];
  }

  const runnerErrors = report.errors.map(({ message }) => plain(message)).join('\n\n');
  // A test that failed may have had no browser; this throws if so.
  if (report.tests.some((test) => test.status === 'unexpected')) await findChromium(env);
  // Files that were listed fail to load only through the app's code, which is the agent's to fix.
  if (report.tests.length === 0 && !importsApp(spec.imports))
    throw infrastructure('Playwright ran no test.', 'Its output should say why.', runnerErrors);

  // An error outside any test may be a hidden one's.
  const stray = { details: runnerErrors, detailsForAgent: hasHiddenVisits(spec) ? '' : undefined };
  return playwrightFiles(spec).outcomes(
    report.tests.map((test) => userResult(test, stray)),
    () => ({ message: 'The test did not run.', ...stray }),
  );
}

function userResult(test: PlaywrightTest, stray: Omit<Defect, 'message'>): UserTestResult {
  const { file, line, title } = test;
  const base = { file, line, title, durationMs: test.results.at(-1)?.duration ?? 0 };
  if (test.status === 'skipped') return { ...base, state: 'skipped' };
  if (test.status !== 'expected') return { ...base, state: 'failed', defect: defectOf(test) };
  if (!stray.details) return { ...base, state: 'passed' };
  return {
    ...base,
    state: 'failed',
    defect: { message: 'Playwright met an error outside the test.', ...stray },
  };
}

function defectOf(test: PlaywrightTest): Required<Omit<Defect, 'detailsForAgent'>> {
  const errors = test.results.flatMap((result) => result.errors).map(({ message }) => plain(message));
  const [message, ...details] = errors.join('\n\n').split('\n');
  return {
    message: message || 'The test was expected to fail, and passed.',
    details: details.join('\n').trim(),
    attachments: attachmentsOf(test),
  };
}

function attachmentsOf(test: PlaywrightTest): Attachment[] {
  const attachments = test.results.flatMap((result) => result.attachments);
  return attachments.flatMap(({ name, path }) => (path && EVIDENCE.includes(name) ? [{ name, path }] : []));
}
