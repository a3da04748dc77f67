import { failed, outcomeOf, type Attachment, type Defect, type Outcome } from '../../spec/check.js';
import type { RouteResult } from '../../spec/results.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits, type ListedSpec } from '../../spec/spec.js';
import { Abort, infrastructure } from '../../system/abort.js';
import { plain } from '../../system/text.js';
import { browserExposure } from '../chain/exposure.js';
import type { TierContext } from '../tier.js';
import { UserTests, type UserTestResult } from '../user-tests.js';
import { routeChecks } from './checks.js';
import { findChromium } from './chromium.js';
import type { DevServer } from './dev-server.js';
import { ROUTES_PROJECT, VISIT_ATTACHMENT, visitSchema, type Visit } from './playwright-job.js';
import { runPlaywright, type PlaywrightReport, type PlaywrightTest } from './playwright-runner.js';

const EVIDENCE = ['screenshot', 'trace', 'console'];

export interface BrowserResults {
  outcomes: Outcome[];
  routes: RouteResult[];
}

export function playwrightFiles(spec: ListedSpec): UserTests {
  return new UserTests('playwright:test', spec, spec.userTests.playwright);
}

/** Visits the routes and runs the user's Playwright files, and gives each result its check's id. */
export async function runInBrowser(smoke: Smoke, server: DevServer, context: TierContext): Promise<BrowserResults> {
  const { spec, env, redactor, logs, tree } = context;
  if (smoke.routes.length + spec.userTests.playwright.length === 0) return { outcomes: [], routes: [] };
  if (smoke.defaults.requiresWallet) await context.chain?.topUp();
  const app = {
    ...browserExposure(context.chain, smoke, server.url),
    url: server.url,
    chromium: await context.chromium(),
  };
  const signal = AbortSignal.any([context.signal, server.ended]);
  let report: PlaywrightReport;
  try {
    report = await runPlaywright(spec, { env, redactor, signal }, { app, logs, workspace: tree.folder });
  } catch (error) {
    if (context.signal.aborted || !server.ended.aborted || error instanceof Abort) throw error;
    return { outcomes: [], routes: [] };
  }

  const runnerErrors = report.errors.map(({ message }) => plain(message)).join('\n\n');
  if (report.tests.length === 0)
    throw infrastructure('Playwright ran no test.', 'Its output should say why.', runnerErrors);
  // A test that failed without our own findings may have had no browser; this throws if so.
  if (report.tests.some((test) => test.status === 'unexpected' && !visitOf(test))) await findChromium(env);

  // An error outside any test may be a hidden one's.
  const stray = { details: runnerErrors, detailsForAgent: hasHiddenVisits(spec) ? '' : undefined };
  const isRoute = (test: PlaywrightTest): boolean => test.projectName === ROUTES_PROJECT;
  const routeTests = report.tests.filter(isRoute);
  const userResults = report.tests.filter((test) => !isRoute(test)).map((test) => userResult(test, stray));
  return {
    outcomes: [
      ...routeTests.flatMap((test) => routeOutcomes(test, smoke)),
      ...playwrightFiles(spec).outcomes(userResults, () => ({
        message: 'The test did not run.',
        ...stray,
      })),
    ],
    routes: routeTests.flatMap((test) => visitOf(test)?.route ?? []),
  };
}

function visitOf(test: PlaywrightTest): Visit | undefined {
  const body = test.results.at(-1)?.attachments.find(({ name }) => name === VISIT_ATTACHMENT)?.body;
  return body === undefined ? undefined : visitSchema.parse(JSON.parse(Buffer.from(body, 'base64').toString()));
}

function routeOutcomes(test: PlaywrightTest, smoke: Smoke): Outcome[] {
  const visit = visitOf(test);
  if (visit)
    return visit.outcomes.map((outcome) =>
      failed(outcome) ? { ...outcome, attachments: attachmentsOf(test) } : outcome,
    );
  // The page hung or crashed, so nothing can be said but that it does not render.
  const route = smoke.routes.find(({ name }) => name === test.title);
  const render = route && routeChecks(route, smoke).find(({ kind }) => kind === 'render');
  if (!render || test.status === 'skipped') return [];
  const { message, details, attachments } = defectOf(test);
  const defect = {
    message: `${route.path} hung or crashed the browser's page.`,
    details: `${message}\n${details}`,
    attachments,
  };
  return [outcomeOf(render.id, defect, test.results.at(-1)?.duration ?? 0)];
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
