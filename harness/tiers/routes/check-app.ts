import type { App } from '../../browser/runner/job.js';
import { notRun, outcomeOf, type Outcome } from '../../model/check.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { loginForms } from '../../spec/users.js';
import { Abort } from '../../system/abort.js';
import { placeholdersIn } from '../../system/text.js';
import { errorRulesOf } from '../evidence/error-rules.js';
import { wantsPictures } from '../evidence/picture.js';
import { Captures } from '../requests/captures.js';
import { whyHeldBack } from '../requests/index.js';
import { sendRequests } from '../requests/send-requests.js';
import { resetData } from '../reset.js';
import type { TierContext } from '../tier.js';
import { startingUntil } from '../users/not-ready.js';
import { Sessions } from '../users/sessions.js';
import { RESET_ID, routeChecks, type Visit } from './checks.js';
import type { DevServer } from './dev-server.js';
import { runPlaywrightFiles } from './user-files.js';
import { visitRoutes } from './visit-routes.js';

/** Sends the requests, visits the routes, then runs the user's Playwright files. All stop if the server ends. */
export async function checkApp(smoke: Smoke, server: DevServer, context: TierContext): Promise<Visit[]> {
  const results: Visit[] = [];
  try {
    const whileServed = { ...context, signal: AbortSignal.any([context.signal, server.ended]) };
    const sessions = new Sessions(whileServed, server.url);
    await sessions.serve(async (url) => {
      for await (const result of checkInOrder(smoke, server, { sessions, url }, whileServed)) {
        results.push(result);
        result.outcomes.forEach(context.onOutcome);
      }
    });
  } catch (error) {
    if (context.signal.aborted || !server.ended.aborted || error instanceof Abort) throw error;
  }
  context.signal.throwIfAborted();
  await server.confirmAlive();
  return results;
}

async function* checkInOrder(
  smoke: Smoke,
  server: DevServer,
  { sessions, url: sessionsUrl }: { sessions: Sessions; url: string },
  context: TierContext,
): AsyncGenerator<Visit> {
  const { spec, services, onStep } = context;
  const hasFiles = spec.userTests.playwright.length > 0;
  server.wasActedOn ||= hasFiles || Boolean(spec.users ?? smoke.requests);
  const app: App = {
    url: server.url,
    sessionsUrl,
    startingUntil: startingUntil(smoke),
    loginForms: loginForms(spec),
    errorRules: errorRulesOf(context, server.url),
    takesPictures: wantsPictures({ ...context, keepsPictures: context.picturesRoutes ?? context.keepsPictures }),
    coverage: context.coverage,
  };

  yield { outcomes: await startAfresh(app, sessions, server, context) };
  if (!app.users) return;
  const captures = new Captures(services?.values ?? {});
  if (smoke.requests) onStep('requests');
  yield { outcomes: await sendRequests(app, sessions, captures, context) };

  await context.whileServed?.(app, context);
  onStep('browser');
  if (smoke.defaults.requiresWallet) app.wallet = await context.wallet?.handTo(server.url);
  const routes: Route[] = [];
  for (const route of smoke.routes) {
    const { path, redirectsTo, as } = route;
    const reason = whyHeldBack(as, placeholdersIn(`${path} ${redirectsTo}`), app, captures);
    if (reason) yield { outcomes: routeChecks(route, smoke).map(({ id }) => notRun(id, reason)) };
    else if (!smoke.requests) routes.push(route);
    else
      routes.push({ ...route, path: captures.inPath(path), redirectsTo: redirectsTo && captures.inPath(redirectsTo) });
  }
  yield* await visitRoutes({ ...smoke, routes }, app, context);
  if (!hasFiles || context.enough.aborted) return;
  context.signal.throwIfAborted();
  // The files must not depend on which routes ran before them, since a retry runs fewer.
  if (spec.reset) yield { outcomes: await startAfresh(app, sessions, server, context) };
  if (app.users) yield { outcomes: await runPlaywrightFiles(smoke, app, context) };
}

/** Resets the data and logs the users in. If the reset fails, `app` is left with no users. */
async function startAfresh(app: App, sessions: Sessions, server: DevServer, context: TierContext): Promise<Outcome[]> {
  const { spec, onStep } = context;
  const from = Date.now();
  app.users = undefined;
  const defect = await resetData(spec.reset, context, server);
  const period = { from, to: Date.now() };
  const reset = spec.reset ? [{ ...outcomeOf(RESET_ID, defect, period.to - from), period }] : [];
  if (defect) return reset;
  if (spec.users) onStep('logging in');
  const { outcomes, users } = await sessions.logInAll();
  app.users = users;
  return [...reset, ...outcomes];
}
