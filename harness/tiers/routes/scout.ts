import { idsOf } from '../../model/check.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { suspectsFirst } from '../choose.js';
import type { TierContext } from '../tier.js';
import { checkApp } from './check-app.js';
import { routeChecks, type Visit } from './checks.js';
import type { DevServer } from './dev-server.js';

/** Visits the suspects ahead of their turn, where a failure of theirs would end the checks. A pass there counts for nothing. */
export async function scout(smoke: Smoke, server: DevServer, context: TierContext): Promise<Visit[]> {
  const { spec, suspects = [], stopsAt } = context;
  const idsOfRoute = (route: Route): string[] => idsOf(routeChecks(route, smoke));
  const isWorthIt = (route: Route): boolean => idsOfRoute(route).some((id) => suspects.includes(id) && stopsAt?.(id));
  const routes = suspectsFirst(smoke.routes.filter(isWorthIt), idsOfRoute, suspects);
  // Logins and requests would have to be repeated.
  const hasSetUp = spec.users !== undefined || smoke.requests !== undefined;
  const areFirstAnyway = routes.every((route, index) => route === smoke.routes[index]);
  if (smoke.workers === 1 || hasSetUp || areFirstAnyway) return [];
  const withoutFiles = { ...spec, userTests: { ...spec.userTests, playwright: [] } };
  return checkApp({ ...smoke, routes }, server, { ...context, spec: withoutFiles });
}
