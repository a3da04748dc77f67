// The test file of the project "routes". Each test attaches the outcomes of one visit, and fails if one of them does.
import { setTimeout as sleep } from 'node:timers/promises';
import { diagnose } from '../../../browser/diagnostics.js';
import { takePicture } from '../../../browser/picture.js';
import { attachJsonFile } from '../../../browser/runner/attach.js';
import { readJob } from '../../../browser/runner/job.js';
import { BROWSER_ERRORS, failed, notRun, outcomeOf, type Defect, type Outcome } from '../../../model/check.js';
import type { Route } from '../../../spec/schemas/smoke.js';
import { plain } from '../../../system/text.js';
import { PAUSE_MS } from '../../evidence/server-output.js';
import { DESKTOP, PHONE, routeId, visitTitle, wants, type Visit } from '../checks.js';
import { accessibilityDefect } from './accessibility.js';
import { gradeArrival } from './arrival.js';
import { test, type ServedApp } from './fixtures.js';
import { gradeRoute, hasRendered, resultOf } from './grade.js';
import { loadRoute } from './load.js';
import { phoneDefect } from './phone.js';
import type { ReusedPage } from './reused-page.js';

/** The check that fails if the page hangs or crashes before the test has its outcomes. */
let pending: { route: Route; kind: 'render' | 'phone' } | undefined;
/** The last route that rendered. An empty page would pass the accessibility and phone checks. */
let rendered: string | undefined;
let visitStartedAt = 0;

for (const [index, { phone }] of (readJob().routes ?? []).entries()) {
  test(visitTitle(index, false), async ({ reused, app }) => {
    const { smoke } = app;
    const route = smoke.routes[index]!;
    const observed = await load(reused, app, route, 'render');
    const arrival = gradeArrival(observed, route, smoke, app.loginForms?.map((form) => form.path) ?? []);
    const outcomes = gradeRoute(observed, arrival, route, smoke);
    if (!arrival.isElsewhere && hasRendered(observed, smoke)) rendered = route.name;
    if (app.takesPictures && observed.isOnApp && !observed.download)
      attachJsonFile(test.info(), 'picture', (await takePicture(reused.page)) ?? null);
    if (wants('accessibility', route, smoke))
      outcomes.push(await ifRendered(route, 'accessibility', () => accessibilityDefect(reused, route.path)));
    await finish(reused, route, { outcomes, route: resultOf(observed, route, smoke) });
  });

  if (!phone) continue;
  test(visitTitle(index, true), async ({ reused, app }) => {
    // A phone may show other things than a desktop, so they are not waited for.
    const route = { ...app.smoke.routes[index]!, assertions: { visibleText: [], selectors: [] } };
    const inspect = async (): Promise<Defect | undefined> => {
      const observed = await load(reused, app, route, 'phone');
      return phoneDefect(reused.page, observed, route, app.smoke);
    };
    await finish(reused, route, { outcomes: [await ifRendered(route, 'phone', inspect)] });
  });
}

test.afterEach(async ({ reused, app, browser }, info) => {
  // The runner takes its snapshot of a failed page as the context closes, so that page must not be cleared first.
  reused.mustReplace ||= info.errors.length > 0;
  await reused.clear(new URL(app.url).origin);
  if (pending && browser.isConnected()) {
    const { route, kind } = pending;
    const message = `${route.path} hung or crashed the browser's page.`;
    const details = plain(info.error?.message ?? '');
    await attach({ outcomes: [outcomeOf(routeId(route, kind), { message, details }, info.duration)] });
  } else if (info.status === 'failed' && browser.isConnected()) {
    // After a failure the runner would start a new worker and browser. With this status it only keeps the trace.
    info.status = 'skipped';
  }
});

async function ifRendered(route: Route, kind: string, inspect: () => Promise<Defect | undefined>): Promise<Outcome> {
  if (rendered !== route.name) return notRun(routeId(route, kind), `${route.path} did not render`);
  const startedAt = performance.now();
  return outcomeOf(routeId(route, kind), await inspect(), performance.now() - startedAt);
}

function load(
  reused: ReusedPage,
  app: ServedApp,
  route: Route,
  kind: 'render' | 'phone',
): ReturnType<typeof loadRoute> {
  [visitStartedAt, pending] = [Date.now(), { route, kind }];
  return loadRoute({ reused, app, route, viewport: kind === 'phone' ? PHONE : DESKTOP, startedAt: visitStartedAt });
}

function attach(visit: Visit): Promise<void> {
  const period = { from: visitStartedAt, to: Date.now() };
  const outcomes = visit.outcomes.map((each) => (pending ? { ...each, period } : each));
  pending = undefined;
  return test.info().attach('harness-visit', { body: JSON.stringify({ ...visit, outcomes }) });
}

async function finish({ page, observer }: ReusedPage, route: Route, visit: Visit): Promise<void> {
  const diagnostics = visit.outcomes.some(failed) ? await diagnose(observer, page) : {};
  // The console check has these errors as its details.
  delete diagnostics[BROWSER_ERRORS];
  const outcomes = visit.outcomes.map((each) => (failed(each) ? { ...each, diagnostics } : each));
  await attach({ ...visit, outcomes });
  if (route.hidden) await sleep(PAUSE_MS);
  const failures = visit.outcomes.filter(failed).map(({ message }) => message);
  if (failures.length === 0) return;
  // An action is what puts a snapshot of the settled page into the trace.
  await page.locator('body').isVisible();
  throw new Error(failures.join('\n'));
}
