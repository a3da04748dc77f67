import { notRun, outcomeOf, type Defect, type Outcome } from '../../../model/check.js';
import type { RouteResult } from '../../../model/results.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { count, firstLines, oneLine } from '../../../system/text.js';
import { routeChecks, type RouteCheck } from '../checks.js';
import { shows, type PageObservation } from './observe.js';

/** Turns what was seen on a route into an outcome for each check that needs no more than that. */
export function gradeRoute(observed: PageObservation, route: Route, smoke: Smoke): Outcome[] {
  const checks = routeChecks(route, smoke).filter(({ kind }) => kind !== 'accessibility' && kind !== 'phone');
  return checks.map((check) => {
    if (check.kind !== 'status' && !isOnApp(observed)) return notRun(check.id, `${route.path} did not load`);
    if (check.kind === 'console') return gradeConsole(check.id, observed, route, smoke);
    const spentMs =
      check.kind === 'status' ? observed.loadMs : check.kind === 'render' ? observed.renderMs : observed.readMs;
    return outcomeOf(check.id, defectOf(check, observed, route, smoke), spentMs);
  });
}

export function resultOf(observed: PageObservation, route: Route, smoke: Smoke): RouteResult {
  return {
    name: route.name,
    path: route.path,
    statusCode: observed.status ?? null,
    rendered: observed.text.length >= smoke.defaults.minBodyTextLength,
    consoleErrors: [...observed.exceptions, ...observed.consoleErrors],
    forbiddenTextFound: smoke.forbidden.visibleText.filter((needle) => shows(observed.text, needle)),
    durationMs: Math.round(observed.loadMs + observed.renderMs + observed.settleMs + observed.readMs),
  };
}

export function hasRendered(observed: PageObservation, smoke: Smoke): boolean {
  return isOnApp(observed) && observed.text.length >= smoke.defaults.minBodyTextLength;
}

function isOnApp({ status, finalUrl, requestedUrl }: PageObservation): boolean {
  const server = (url: string): string => new URL(url).origin.replace(/\/\/(127\.0\.0\.1|\[::1\])/, '//localhost');
  return status !== undefined && server(finalUrl) === server(requestedUrl);
}

function defectOf(check: RouteCheck, observed: PageObservation, { path }: Route, smoke: Smoke): Defect | undefined {
  const details = `The page shows: ${oneLine(observed.text, 600) || '(nothing)'}`;
  const unless = (holds: boolean, message: string): Defect | undefined =>
    holds ? undefined : { message: `${path} ${message}.`, details };
  switch (check.kind) {
    case 'text':
      return unless(shows(observed.text, check.subject), `does not show ${JSON.stringify(check.subject)}`);
    case 'forbidden':
      return unless(!shows(observed.text, check.subject), `shows the forbidden text ${JSON.stringify(check.subject)}`);
    case 'selector':
      return unless(observed.visibleSelectors.includes(check.subject), `has no visible element for ${check.subject}`);
    case 'render': {
      const least = smoke.defaults.minBodyTextLength;
      return unless(
        observed.text.length >= least,
        `shows ${count(observed.text.length, 'character')} of text, not the ${least} that "minBodyTextLength" requires`,
      );
    }
    default:
      if (observed.status === undefined) return { message: `${path} did not load.`, details: observed.navigationError };
      // For an error with no body, the browser shows a page of its own.
      if (!isOnApp(observed) && observed.status < 400)
        return { message: `${path} leads away from the app, to ${observed.finalUrl}.` };
      return unless(observed.status < 400, `answered with status ${observed.status}`);
  }
}

function gradeConsole(id: string, observed: PageObservation, { path }: Route, smoke: Smoke): Outcome {
  const { exceptions, consoleErrors, unfinished, settleMs: durationMs } = observed;
  const errors = [...exceptions, ...consoleErrors];
  if (errors.length > 0) {
    const status = exceptions.length > 0 || smoke.defaults.failOnConsoleError ? 'fail' : 'advisory';
    const message = `${path} had ${count(errors.length, 'error')} in the browser.`;
    return { id, status, durationMs, message, details: errors.join('\n') };
  }
  if (unfinished.length === 0) return outcomeOf(id, undefined, durationMs);
  const message = `${path} still had requests in flight when its time was up; an error that follows them was not seen.`;
  return { id, status: 'advisory', durationMs, message, details: firstLines(unfinished, 5) };
}
