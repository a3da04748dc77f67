import { randomUUID } from 'node:crypto';
import type { App } from '../../browser/runner/job.js';
import { failed, holds, idsOf, type Outcome } from '../../model/check.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits } from '../../spec/spec.js';
import { suspectsFirst } from '../choose.js';
import { allowedArtifacts } from '../provisions.js';
import type { TierContext } from '../tier.js';
import { distinctRoutes, isOpenToAll, mayOverlap, routeChecks, type Visit } from './checks.js';
import { failSharedRedirects } from './redirects.js';
import { visitRoute, type Pass } from './visit-route.js';
import { workersForRoutes } from './warm-runner.js';

/**
 * The visits, which the server sees one after another. They end early, with what there is, when a signal fires.
 * Until one fails, a visit takes no trace, and the next starts as soon as its page has nothing more to ask.
 */
export async function visitRoutes(stated: Smoke, app: App, context: TierContext): Promise<Visit[]> {
  const smoke = { ...stated, routes: inVisitingOrder(stated, context) };
  const pass: Pass = { id: randomUUID(), app: { ...app, smoke }, context };
  const hasWorkers = workersForRoutes(smoke) > 1;
  const started: Promise<Visit>[] = [];
  // A second visit for a trace would come after the hidden ones, and could show what they left.
  let tracesAll = hasHiddenVisits(context.spec);
  const note = (visit: Visit): Visit => {
    tracesAll ||= visit.outcomes.some(failed);
    visit.outcomes.forEach(context.onOutcome);
    return visit;
  };
  for (const route of smoke.routes) {
    const isCareful = tracesAll || !isOpenToAll(route, smoke) || isSuspect(route, pass);
    if (isCareful) await Promise.all(started);
    if (context.signal.aborted || context.enough.aborted) break;
    await new Promise((startNext, reject) => {
      const onQuiet =
        hasWorkers && mayOverlap(route, smoke) && !isCareful ? (): void => startNext(undefined) : undefined;
      const visit = visitRoute(pass, route, { isTraced: isCareful, onQuiet }).then(note);
      visit.then(startNext, reject);
      started.push(visit);
    });
  }

  const visits = await Promise.all(started);
  // After a write, a retry needs a new server.
  const mayRetry = context.isRetried === true && !visits.some(({ hasWritten }) => hasWritten);
  const confirmed: [Route, Visit][] = [];
  for (const [index, visit] of visits.entries()) {
    const route = smoke.routes[index]!;
    confirmed.push([route, await confirm(pass, route, visit, mayRetry && isOpenToAll(route, smoke))]);
  }
  return failSharedRedirects(confirmed);
}

function inVisitingOrder(smoke: Smoke, { spec, suspects }: TierContext): Route[] {
  const routes = distinctRoutes(smoke);
  // What the agent may see of a dying server's output is worked out from the file's order.
  const isFree = smoke.independent && !hasHiddenVisits(spec) && routes.every((route) => isOpenToAll(route, smoke));
  return isFree ? suspectsFirst(routes, (route) => idsOf(routeChecks(route, smoke)), suspects) : routes;
}

function isSuspect(route: Route, { app, context }: Pass): boolean {
  return routeChecks(route, app.smoke).some(({ id }) => context.suspects?.includes(id));
}

/** Visits a failed route again, alone, for its trace or as its retry. No failure is taken back. */
async function confirm(pass: Pass, route: Route, first: Visit, isRetry: boolean): Promise<Visit> {
  const lacksTrace = !first.isTraced && allowedArtifacts(pass.context.wallet, pass.app.smoke).traces;
  // A page that hung would take its whole time limit again, and give no trace.
  const isWorthIt = first.route !== undefined && (lacksTrace || isRetry);
  if (!isWorthIt || !first.outcomes.some(failed)) return first;
  const second = await visitRoute(pass, route, { isTraced: lacksTrace, isAgain: true });
  const outcomes = first.outcomes.map((outcome): Outcome => {
    const again = second.outcomes.find(({ id }) => id === outcome.id);
    if (!failed(outcome) || !again || again.status === 'not-run') return outcome;
    const trace = again.attachments?.filter(({ name }) => name === 'trace') ?? [];
    return {
      ...outcome,
      attachments: [...(outcome.attachments ?? []), ...trace],
      diagnostics: { ...outcome.diagnostics, ...(holds(again) && { 'On a second visit': 'It passed.' }) },
      secondTry: isRetry ? again.status : undefined,
    };
  });
  return { ...first, outcomes };
}
