import { randomUUID } from 'node:crypto';
import type { App } from '../../browser/runner/job.js';
import { failed, holds, idsOf, type Outcome } from '../../model/check.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { suspectsFirst } from '../choose.js';
import { allowedArtifacts } from '../provisions.js';
import type { TierContext } from '../tier.js';
import { distinctRoutes, routeChecks, type Visit } from './checks.js';
import { failSharedRedirects } from './redirects.js';
import { visitRoute, type Pass, type RouteVisit } from './visit-route.js';
import { onlyReads, workersForRoutes } from './warm-runner.js';

const PASSED_ALONE = 'It passed when it was visited again, alone.';
const IF_DISTURBED = 'If the routes disturb each other, give the smoke file "workers: 1".';

/**
 * The visits, in the smoke file's order. They end early, with what there is, when a signal fires. Routes that only read
 * are visited side by side and untraced until one fails. That one is confirmed, and the rest go alone and traced.
 */
export async function visitRoutes(stated: Smoke, app: App, context: TierContext): Promise<Visit[]> {
  const smoke = { ...stated, routes: distinctRoutes(stated) };
  const pass: Pass = { id: randomUUID(), app: { ...app, smoke }, context };
  const isOrderFree = smoke.workers !== 1 && smoke.routes.every((route) => onlyReads(route, smoke));
  const idsOfRoute = (route: Route): string[] => idsOf(routeChecks(route, smoke));
  const queue = suspectsFirst(smoke.routes, idsOfRoute, isOrderFree ? context.suspects : []);
  const visits = new Map<Route, RouteVisit>();
  let workers = workersForRoutes(smoke);
  let hasFailed = false;
  while (queue.length > 0 && !context.signal.aborted && !context.enough.aborted) {
    const isCareful: boolean = hasFailed || !onlyReads(queue[0]!, smoke) || isSuspect(queue[0]!, pass);
    const found: Map<Route, RouteVisit> = isCareful
      ? await visitNext(queue, pass)
      : await visitQuickly(queue, workers, pass);
    for (const [route, visit] of found) {
      const manner = { isTraced: isCareful, isAlone: workers === 1 || found.size === 1 };
      const confirmed = visit.outcomes.some(failed) ? await confirm(route, visit, manner, pass) : visit;
      visits.set(route, confirmed);
      for (const outcome of confirmed.outcomes) context.onOutcome(outcome);
      hasFailed ||= visit.outcomes.some(failed);
      if (visit.hasWritten) workers = 1;
    }
  }
  return failSharedRedirects(smoke.routes.map((route) => [route, visits.get(route) ?? { outcomes: [] }]));
}

function isSuspect(route: Route, { app, context }: Pass): boolean {
  return routeChecks(route, app.smoke).some(({ id }) => context.suspects?.includes(id));
}

async function visitNext(queue: Route[], pass: Pass): Promise<Map<Route, RouteVisit>> {
  const route = queue.shift()!;
  return new Map([[route, await visitRoute(pass, route, { isTraced: true })]]);
}

/** Takes routes from the queue until one fails, writes, or does more than read. */
async function visitQuickly(queue: Route[], workers: number, pass: Pass): Promise<Map<Route, RouteVisit>> {
  const { app, context } = pass;
  const found = new Map<Route, RouteVisit>();
  let goesOn = true;
  async function work(): Promise<void> {
    while (goesOn && queue[0] && onlyReads(queue[0], app.smoke) && !context.signal.aborted) {
      const route = queue.shift()!;
      // The map keeps the order in which they were taken.
      found.set(route, { outcomes: [] });
      const visit = await visitRoute(pass, route, {});
      found.set(route, visit);
      goesOn &&= !visit.outcomes.some(failed) && !visit.hasWritten;
    }
  }
  await Promise.all(Array.from({ length: workers }, work)).finally(() => (goesOn = false));

  // What comes after a page that writes must see what it wrote.
  const taken = [...found.keys()];
  const writer = taken.findIndex((route) => found.get(route)!.hasWritten);
  const early = writer < 0 ? [] : taken.slice(writer + 1);
  for (const route of early) found.delete(route);
  queue.unshift(...early);
  return found;
}

/** Visits a failed route again, for its trace, its own part of the server's output or a retry. No failure is taken back. */
async function confirm(
  route: Route,
  first: RouteVisit,
  { isTraced, isAlone }: { isTraced: boolean; isAlone: boolean },
  pass: Pass,
): Promise<RouteVisit> {
  const { app, context } = pass;
  // A page that hung gives none.
  const lacksTrace = !isTraced && first.route !== undefined && allowedArtifacts(context.wallet, app.smoke).traces;
  // A retry of a visit that may have changed something needs a new server.
  const isRetry = context.isRetried === true && onlyReads(route, app.smoke) && !first.hasWritten;
  if (isAlone && !lacksTrace && !isRetry) return first;
  const second = await visitRoute(pass, route, { isTraced: true, isAgain: true });
  const outcomes = first.outcomes.map((outcome): Outcome => {
    const again = second.outcomes.find(({ id }) => id === outcome.id);
    if (!failed(outcome) || !again) return outcome;
    if (failed(again)) {
      const trace = again.attachments?.filter(({ name }) => name === 'trace' && !isTraced) ?? [];
      const attachments = [...(outcome.attachments ?? []), ...trace];
      const period = isAlone ? outcome.period : again.period;
      return { ...outcome, attachments, period, secondTry: isRetry ? 'fail' : undefined };
    }
    if (!holds(again)) return outcome;
    const details = [outcome.details, PASSED_ALONE, !isAlone && IF_DISTURBED].filter(Boolean).join('\n');
    return { ...outcome, details, secondTry: isRetry ? 'pass' : undefined };
  });
  return { ...first, outcomes };
}
