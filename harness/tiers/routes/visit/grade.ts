import { shows } from '../../../browser/page-text.js';
import { notRun, outcomeOf, type Defect, type Outcome } from '../../../model/check.js';
import type { RouteResult } from '../../../model/results.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { count, firstLines } from '../../../system/text.js';
import { routeChecks, type RouteCheck } from '../checks.js';
import { describeText, type Arrival } from './arrival.js';
import type { PageObservation } from './observe.js';

/** For the user alone: an agent cannot change the smoke file, and must repair the error. */
const IGNORE_HINT = 'If an error is expected, add a pattern for it to "ignoreErrors" in the smoke file.';

/** Turns what was seen on a route into an outcome for each check that needs no more than that. */
export function gradeRoute(observed: PageObservation, arrival: Arrival, route: Route, smoke: Smoke): Outcome[] {
  const checks = routeChecks(route, smoke).filter(({ kind }) => kind !== 'accessibility' && kind !== 'phone');
  return checks.map((check) => {
    if (check.kind === 'status')
      return {
        ...outcomeOf(check.id, arrival.defect, observed.loadMs),
        warning: observed.sessionNote ?? arrival.warning,
      };
    if (arrival.isElsewhere) return notRun(check.id, `${route.path} did not load`);
    if (check.kind === 'console') return gradeConsole(check.id, observed, route, smoke);
    const spentMs = check.kind === 'render' ? observed.renderMs : observed.readMs;
    return outcomeOf(check.id, defectOf(check, observed, route, smoke), spentMs);
  });
}

export function resultOf(observed: PageObservation, route: Route, smoke: Smoke): RouteResult {
  return {
    name: route.name,
    path: route.path,
    user: route.as,
    statusCode: observed.status ?? null,
    redirects: observed.chain.length > 1 ? observed.chain : undefined,
    rendered: observed.text.length >= smoke.defaults.minBodyTextLength,
    consoleErrors: [...observed.exceptions, ...observed.consoleErrors],
    forbiddenTextFound: smoke.forbidden.visibleText.filter((needle) => shows(observed.texts, needle)),
    durationMs: Math.round(observed.loadMs + observed.renderMs + observed.settleMs + observed.readMs),
  };
}

export function hasRendered(observed: PageObservation, smoke: Smoke): boolean {
  return observed.isOnApp && !observed.download && observed.text.length >= smoke.defaults.minBodyTextLength;
}

function defectOf(check: RouteCheck, observed: PageObservation, { path }: Route, smoke: Smoke): Defect | undefined {
  const details = describeText(observed);
  const unless = (holds: boolean, message: string): Defect | undefined =>
    holds ? undefined : { message: `${path} ${message}.`, details };
  switch (check.kind) {
    case 'text':
      return unless(shows(observed.texts, check.subject), `does not show ${JSON.stringify(check.subject)}`);
    case 'forbidden':
      return unless(!shows(observed.texts, check.subject), `shows the forbidden text ${JSON.stringify(check.subject)}`);
    case 'selector':
      return unless(observed.visibleSelectors.includes(check.subject), `has no visible element for ${check.subject}`);
    default: {
      const least = smoke.defaults.minBodyTextLength;
      return unless(
        observed.text.length >= least || observed.download !== undefined,
        `shows ${count(observed.text.length, 'character')} of text, not the ${least} that "minBodyTextLength" requires`,
      );
    }
  }
}

function gradeConsole(id: string, observed: PageObservation, route: Route, smoke: Smoke): Outcome {
  const { exceptions, consoleErrors, foreignErrors, refusals, unfinished, settleMs: durationMs } = observed;
  const { path, as, assertions, redirectsTo } = route;
  // A user's 401 means that the session was not accepted, unless the route shows that the page copes.
  const showsCoping = redirectsTo !== undefined || assertions.visibleText.length + assertions.selectors.length > 0;
  const isExcused = showsCoping && !observed.wasJustAccepted;
  const unhandled = as !== undefined && observed.isUnauthorized && !isExcused ? refusals : [];
  const errors = [...exceptions, ...consoleErrors, ...unhandled];
  if (errors.length > 0) {
    const status = exceptions.length > 0 || smoke.defaults.failOnConsoleError ? 'fail' : 'advisory';
    const message = `${path} had ${count(errors.length, 'error')} in the browser.`;
    const evidence = [...new Set([...errors, ...refusals])].join('\n');
    return { id, status, durationMs, message, details: `${evidence}\n${IGNORE_HINT}`, detailsForAgent: evidence };
  }
  const harmless = [...foreignErrors, ...refusals];
  if (harmless.length > 0) {
    const causes = [
      foreignErrors.length > 0 && `${count(foreignErrors.length, 'error')} from a frame or a host of another origin`,
      refusals.length > 0 && `${count(refusals.length, 'refused request')}, which it handled`,
    ];
    const message = `${path} had ${causes.filter(Boolean).join(', and ')}.`;
    return { id, status: 'advisory', durationMs, message, details: harmless.join('\n') };
  }
  if (unfinished.length === 0) return outcomeOf(id, undefined, durationMs);
  const message = `${path} still had requests in flight when its time was up; an error that follows them was not seen.`;
  return { id, status: 'advisory', durationMs, message, details: firstLines(unfinished, 5) };
}
