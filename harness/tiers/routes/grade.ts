import { notRun, outcomeOf, type Defect, type Outcome } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { count, firstLines, oneLine } from '../../system/text.js';
import { routeChecks, type RouteCheck } from './checks.js';
import { shows, type Sight } from './visit.js';

/** Turns what was seen on a route into an outcome for each check that needs no more than that. */
export function gradeRoute(sight: Sight, route: Route, smoke: Smoke): Outcome[] {
  const checks = routeChecks(route, smoke).filter(({ kind }) => kind !== 'accessibility' && kind !== 'phone');
  return checks.map((check) => {
    if (check.kind !== 'status' && !isOnApp(sight)) return notRun(check.id, `${route.path} did not load`);
    if (check.kind === 'console') return gradeConsole(check.id, sight, route, smoke);
    const spentMs = check.kind === 'status' ? sight.loadMs : check.kind === 'render' ? sight.renderMs : sight.readMs;
    return outcomeOf(check.id, defectOf(check, sight, route, smoke), spentMs);
  });
}

export function resultOf(sight: Sight, route: Route, smoke: Smoke): RouteResult {
  return {
    name: route.name,
    path: route.path,
    statusCode: sight.status ?? null,
    rendered: sight.text.length >= smoke.defaults.minBodyTextLength,
    consoleErrors: [...sight.exceptions, ...sight.consoleErrors],
    forbiddenTextFound: smoke.forbidden.visibleText.filter((needle) => shows(sight.text, needle)),
    durationMs: Math.round(sight.loadMs + sight.renderMs + sight.settleMs + sight.readMs),
  };
}

export function isOnApp({ status, finalUrl, requestedUrl }: Sight): boolean {
  const server = (url: string): string => new URL(url).origin.replace(/\/\/(127\.0\.0\.1|\[::1\])/, '//localhost');
  return status !== undefined && server(finalUrl) === server(requestedUrl);
}

function defectOf(check: RouteCheck, sight: Sight, { path }: Route, smoke: Smoke): Defect | undefined {
  const unless = (holds: boolean, message: string): Defect | undefined =>
    holds
      ? undefined
      : { message: `${path} ${message}.`, details: `The page shows: ${oneLine(sight.text, 600) || '(nothing)'}` };
  switch (check.kind) {
    case 'text':
      return unless(shows(sight.text, check.subject), `does not show ${JSON.stringify(check.subject)}`);
    case 'forbidden':
      return unless(!shows(sight.text, check.subject), `shows the forbidden text ${JSON.stringify(check.subject)}`);
    case 'selector':
      return unless(sight.visibleSelectors.includes(check.subject), `has no visible element for ${check.subject}`);
    case 'render': {
      const least = smoke.defaults.minBodyTextLength;
      return unless(
        sight.text.length >= least,
        `shows ${count(sight.text.length, 'character')} of text, not the ${least} that "minBodyTextLength" requires`,
      );
    }
    default:
      if (sight.status === undefined) return { message: `${path} did not load.`, details: sight.navigationError };
      // For an error with no body, the browser shows a page of its own.
      if (!isOnApp(sight) && sight.status < 400)
        return { message: `${path} leads away from the app, to ${sight.finalUrl}.` };
      return unless(sight.status < 400, `answered with status ${sight.status}`);
  }
}

function gradeConsole(id: string, sight: Sight, { path }: Route, smoke: Smoke): Outcome {
  const errors = [...sight.exceptions, ...sight.consoleErrors];
  if (errors.length > 0) {
    const blocks = sight.exceptions.length > 0 || smoke.defaults.failOnConsoleError;
    const message = `${path} had ${count(errors.length, 'error')} in the browser.`;
    return {
      id,
      status: blocks ? 'fail' : 'advisory',
      durationMs: sight.settleMs,
      message,
      details: errors.join('\n'),
    };
  }
  if (sight.unfinished.length === 0) return outcomeOf(id, undefined, sight.settleMs);
  const message = `${path} still had requests in flight when its time was up; an error that follows them was not seen.`;
  return { id, status: 'advisory', durationMs: sight.settleMs, message, details: firstLines(sight.unfinished, 5) };
}
