import type { Route } from '../../spec/schemas/smoke.js';
import type { TierContext } from '../tier.js';
import { Lane, type App, type Visit } from './lane.js';
import { lanesFor } from './warm-browser.js';

const MAX_VISITS = 3;

/** The visits, in the smoke file's order. They end early, with what there is, when the signal fires. */
export async function visitRoutes(app: App, context: TierContext): Promise<Visit[]> {
  const routes = [...new Map(app.smoke.routes.map((route) => [route.name, route])).values()];
  const visits = new Map<Route, Visit | undefined>();
  const lanes = Array.from({ length: lanesFor(app.smoke) }, () => new Lane(app, context));
  const queue = routes.values();
  try {
    const ends = await Promise.allSettled(
      lanes.map(async (lane) => {
        for (const route of queue) visits.set(route, await lane.visit(route, false));
      }),
    );
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
    // One route's new dependency makes Vite reload every page, so a disturbed route is visited again alone.
    for (const route of routes) {
      for (let visit = 2; !visits.get(route); visit++)
        visits.set(route, await lanes[0]!.visit(route, visit === MAX_VISITS));
    }
  } catch (error) {
    if (!context.signal.aborted) throw error;
  } finally {
    // Nothing of this round may go on talking to the server.
    await Promise.all(lanes.map((lane) => lane.close()));
  }
  return routes.flatMap((route) => visits.get(route) ?? []);
}
