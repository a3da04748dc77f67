// The test file of the project "routes". Each test waits for the harness to name a route, and visits it.
import { setTimeout as sleep } from 'node:timers/promises';
import { diagnose } from '../../../browser/diagnostics.js';
import { takePicture } from '../../../browser/picture.js';
import { readJob } from '../../../browser/runner/job.js';
import { BROWSER_ERRORS, failed, notRun, outcomeOf, type Defect, type Outcome } from '../../../model/check.js';
import { plain } from '../../../system/text.js';
import { PAUSE_MS } from '../../evidence/server-output.js';
import { DESKTOP, PHONE, routeChecks, routeId, wants } from '../checks.js';
import { accessibilityDefect } from './accessibility.js';
import { gradeArrival } from './arrival.js';
import { test, type Errand } from './fixtures.js';
import { gradeRoute, hasRendered, resultOf } from './grade.js';
import { loadRoute } from './load.js';
import type { VisitAnswer, VisitOrder } from './order.js';
import { phoneDefect } from './phone.js';
import type { ReusedPage } from './reused-page.js';

/** Playwright must know its tests before it starts. Once they are used up, the harness starts another runner. */
const VISITS_OF_A_WORKER = 250;

let startedAt = 0;

test.describe.configure({ mode: 'parallel' });
for (let worker = 1; worker <= readJob().workers!; worker++)
  test.describe(`worker ${worker}`, () => {
    test.describe.configure({ mode: 'default' });
    for (let number = 1; number <= VISITS_OF_A_WORKER; number++)
      test(`visit ${number}`, async ({ reused, errand }) => {
        const { order } = errand;
        startedAt = Date.now();
        reused.isTraced = order.traceFile !== undefined;
        const found = await (order.onPhone ? visitOnPhone : visitOnDesktop)(reused, errand);
        const { writes, quietMs } = reused.observer.traffic;
        // What the server has printed since the last request may be the next visit's.
        const endedAt = Date.now() - (order.tellsWhenQuiet ? quietMs : 0);
        errand.answer = withPeriod({ ...found, hasWritten: writes > 0 }, endedAt);
        // The outcomes stand even if the page hangs over its evidence.
        if (found.outcomes.some(failed)) errand.answer = await withEvidence(errand.answer, reused, order);
        if (order.route.hidden) await sleep(PAUSE_MS);
      });
  });

test.afterEach(async ({ reused, errand, browser }, info) => {
  const { app, route, onPhone } = errand.order;
  // A test is interrupted when the runner stops.
  if (!errand.answer && browser.isConnected() && info.status !== 'interrupted') {
    const defect = {
      message: `${route.path} hung or crashed the browser's page.`,
      details: plain(info.error?.message ?? ''),
    };
    const hasRenderCheck = routeChecks(route, app.smoke).some(({ kind }) => kind === 'render');
    const onDesktop = hasRenderCheck ? 'render' : 'status';
    const id = routeId(route, onPhone ? 'phone' : onDesktop);
    errand.answer = withPeriod({ outcomes: [outcomeOf(id, defect, Date.now() - startedAt)] }, Date.now());
  }
  reused.mustReplace ||= info.errors.length > 0;
  await reused.clear(new URL(app.url).origin);
  // After a failure the runner would start a new worker and browser.
  if (errand.isCalledOff) info.status = 'skipped';
});

async function visitOnDesktop(reused: ReusedPage, { order, onQuiet }: Errand): Promise<VisitAnswer> {
  const { app, route } = order;
  const { smoke } = app;
  const observed = await loadRoute({ reused, app, route, viewport: DESKTOP, startedAt, onQuiet });
  const arrival = gradeArrival(observed, route, smoke, app.loginForms?.map((form) => form.path) ?? []);
  const outcomes = gradeRoute(observed, arrival, route, smoke);
  const isRendered = !arrival.isElsewhere && hasRendered(observed, smoke);
  const isPictured = app.takesPictures && observed.isOnApp && !observed.download;
  const picture = isPictured ? await takePicture(reused.page) : undefined;
  if (wants('accessibility', route, smoke)) {
    const id = routeId(route, 'accessibility');
    // An empty page would pass.
    if (isRendered) outcomes.push(await timed(id, () => accessibilityDefect(reused, route.path)));
    else outcomes.push(notRun(id, `${route.path} did not render`));
  }
  return { outcomes, route: resultOf(observed, route, smoke), hasRendered: isRendered, picture };
}

async function visitOnPhone(reused: ReusedPage, { order }: Errand): Promise<VisitAnswer> {
  const { app, route: stated } = order;
  // A phone may show other things than a desktop, so they are not waited for.
  const route = { ...stated, assertions: { visibleText: [], selectors: [] } };
  const outcome = await timed(routeId(route, 'phone'), async () => {
    const observed = await loadRoute({ reused, app, route, viewport: PHONE, startedAt });
    return phoneDefect(reused.page, observed, route, app.smoke);
  });
  return { outcomes: [outcome] };
}

async function timed(id: string, inspect: () => Promise<Defect | undefined>): Promise<Outcome> {
  const from = performance.now();
  return outcomeOf(id, await inspect(), performance.now() - from);
}

async function withEvidence(found: VisitAnswer, reused: ReusedPage, order: VisitOrder): Promise<VisitAnswer> {
  const diagnostics = await diagnose(reused.observer, reused.page);
  // The console check has these errors as its details.
  delete diagnostics[BROWSER_ERRORS];
  const screenshot = order.app.smoke.artifacts.screenshots ? await takePicture(reused.page, 'png') : undefined;
  if (order.traceFile) await reused.saveTrace(order.traceFile);
  const outcomes = found.outcomes.map((each) => (failed(each) ? { ...each, diagnostics } : each));
  return { ...found, outcomes, screenshot };
}

function withPeriod(answer: VisitAnswer, endedAt: number): VisitAnswer {
  const period = { from: startedAt, to: endedAt };
  return { ...answer, outcomes: answer.outcomes.map((each) => ({ ...each, period })) };
}
