import { checkId, hiddenFields, type Check, type Outcome } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';

export const SERVER_ID = 'playwright:server';
export const RESET_ID = 'reset';
export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 375, height: 667 };

type Extra = 'accessibility' | 'phone';

export type RouteCheck = Check &
  ({ kind: 'status' | 'render' | 'console' | Extra } | { kind: 'text' | 'selector' | 'forbidden'; subject: string });

/** What a visit to a route found. `route` is absent if the page hung or crashed. */
export interface Visit {
  outcomes: Outcome[];
  route?: RouteResult;
  isTraced?: boolean;
  /** The page has sent a request that may have changed data. */
  hasWritten?: boolean;
}

export function distinctRoutes({ routes }: Smoke): Route[] {
  return [...new Map(routes.map((route) => [route.name, route])).values()];
}

/** Whether a visit needs no session or wallet, and need not be kept from the agent. */
export function isOpenToAll({ as, hidden }: Route, { defaults }: Smoke): boolean {
  return as === undefined && !hidden && !defaults.requiresWallet;
}

/** The next page may make a dev server reload this one, which axe or a measurement would then find blank. */
export function mayOverlap(route: Route, smoke: Smoke): boolean {
  return isOpenToAll(route, smoke) && !wants('accessibility', route, smoke) && !wants('phone', route, smoke);
}

/** The longest that all the waits of one load can add up to, and time to inspect it. */
export function visitLimitMs({ defaults }: Smoke): number {
  return 3 * defaults.timeoutMs + defaults.hydrationTimeoutMs + 15_000;
}

export function routeId(route: Route, ...parts: string[]): string {
  return checkId('playwright', 'route', route.name, ...parts);
}

export function wants(extra: Extra, route: Route, smoke: Smoke): boolean {
  return route[extra] ?? (smoke[extra] && expectsPage(route));
}

export function expectsRedirectStatus({ status = 200 }: Route): boolean {
  return status >= 300 && status < 400;
}

/** A refusal, a download and a redirect that may leave the app need not have a page to show. */
function expectsPage({ status = 200, download }: Route): boolean {
  return !download && status < 300;
}

export function routeChecks(route: Route, smoke: Smoke): RouteCheck[] {
  const about = `${route.path}${route.as ? ` as "${route.as}"` : ''}`;
  const check = (claim: string, ...idParts: string[]): Check => ({
    id: routeId(route, ...idParts),
    tier: 'routes',
    description: `${about} ${claim}.`,
    about,
    source: route.source,
    mayStillFail: route.discovered && true,
    isNew: route.discovered === 'new' || undefined,
    ...hiddenFields(route),
  });
  const each = (kind: 'text' | 'selector' | 'forbidden', claim: string, subjects: string[]): RouteCheck[] =>
    subjects.map((subject) => ({ ...check(`${claim} ${JSON.stringify(subject)}`, kind, subject), kind, subject }));
  const extra = (kind: Extra, claim: string): RouteCheck[] =>
    wants(kind, route, smoke) ? [{ ...check(claim, kind), kind }] : [];
  const { minBodyTextLength, failOnConsoleError } = smoke.defaults;
  const errors = `no uncaught exception${failOnConsoleError ? ' and no console error, failed requests included' : ''}`;
  const arrives = [
    route.redirectsTo && `redirects to ${route.redirectsTo}`,
    route.status ? `answers with status ${route.status}` : 'answers with a status below 400',
    route.download && 'gives a download',
  ];
  const render: RouteCheck = {
    ...check(`shows at least ${minBodyTextLength} characters of text`, 'render'),
    kind: 'render',
  };
  const hasErrors: RouteCheck = { ...check(`loads with ${errors}`, 'console'), kind: 'console' };
  const mayLeave = expectsRedirectStatus(route) && !route.redirectsTo;
  return [
    { ...check(arrives.filter(Boolean).join(' and '), 'status'), kind: 'status' },
    ...(expectsPage(route) ? [render] : []),
    ...(route.download || mayLeave ? [] : [hasErrors]),
    ...each('text', 'shows', route.assertions.visibleText),
    ...each('selector', 'has a visible element for', route.assertions.selectors),
    ...each('forbidden', 'does not show', mayLeave ? [] : smoke.forbidden.visibleText),
    ...extra('accessibility', "breaks none of axe's rules for WCAG 2.2 A and AA"),
    ...extra('phone', `has a viewport meta tag, and fits a phone ${PHONE.width} px wide with no sideways scroll`),
  ];
}
