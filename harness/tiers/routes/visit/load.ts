import { setTimeout as sleep } from 'node:timers/promises';
import { shows } from '../../../browser/page-text.js';
import { actAs, mergeStates, readState, type Session } from '../../../browser/session.js';
import { coverPages } from '../../../coverage/pages.js';
import type { Route } from '../../../spec/schemas/smoke.js';
import { lenderAt, renewalWarning, type Loan, type Need } from '../../users/lender.js';
import { seemsLoggedOut } from '../../users/login-form.js';
import { lacksApi, RETRY_MS } from '../../users/not-ready.js';
import { visitLimitMs } from '../checks.js';
import { test } from './fixtures.js';
import { observe, type PageObservation } from './observe.js';
import type { ServedApp } from './order.js';
import type { ReusedPage } from './reused-page.js';

const MAX_LOADS = 3;

export interface Loading {
  reused: ReusedPage;
  app: ServedApp;
  route: Route;
  viewport: { width: number; height: number };
  /** Of the test, whose time limit counts from then. */
  startedAt: number;
  onQuiet?: () => void;
}

/** Loads a route as its user. If an earlier check has ended the session, the user logs in again. */
export async function loadRoute(loading: Loading): Promise<PageObservation> {
  const { reused, app, route } = loading;
  if (route.as === undefined) return loadUntilSteady(loading);
  const [user, lender] = [route.as, lenderAt(app.sessionsUrl!)];
  const visit = async (need: Need): Promise<{ observed: PageObservation; loan: Loan }> => {
    let loan!: Loan;
    const observed = await loadUntilSteady(loading, {
      take: async () => (loan = await lender.take(user, loan ? 'current' : need)),
      giveBack: async () => lender.giveBack(user, await readState(reused.page, app.url)),
    });
    return { observed, loan };
  };
  const revisit = (need: Need): ReturnType<typeof visit> =>
    reused.clear(new URL(app.url).origin).then(() => visit(need));

  // An ended session would be refused too, whatever the user's role.
  const isRefused = (route.status ?? 0) >= 400;
  const first = await visit(isRefused ? 'confirmed' : 'current');
  if (!isTurnedAway(first.observed, loading))
    return { ...first.observed, sessionNote: isRefused ? first.loan.renewalFailure : undefined };
  const second = first.loan.mayHaveEnded ? await revisit('new') : first;
  if (isTurnedAway(second.observed, loading)) return { ...second.observed, sessionNote: second.loan.renewalFailure };
  // A session that lasts for one page only is a fault, which a login before every route would hide.
  const { observed } = await revisit('current');
  return { ...observed, sessionNote: renewalWarning(user), wasJustAccepted: true };
}

function isTurnedAway(observed: PageObservation, { app, route }: Loading): boolean {
  const lacksText = route.assertions.visibleText.some((needle) => !shows(observed.texts, needle));
  if (observed.download) return false;
  if (observed.status === 403) return route.status !== 403;
  return seemsLoggedOut(observed, app.loginForms ?? []) || (lacksText && observed.loginSigns?.offersLogin === true);
}

/**
 * A page is loaded again from a clean state if it reloads itself, as Vite's does when it finds a new dependency, or if
 * the app's API is still starting.
 */
async function loadUntilSteady(
  { reused, app, route, viewport, startedAt, onQuiet }: Loading,
  lending?: { take(): Promise<Session>; giveBack(): Promise<void> },
): Promise<PageObservation> {
  const { smoke, wallet } = app;
  const { origin } = new URL(app.url);
  const isEarly = (): boolean => lacksApi(reused.observer, app.url) && Date.now() < (app.startingUntil ?? 0);
  const ifFinal = (): void => (isEarly() ? undefined : onQuiet?.());
  for (let loads = 1; ;) {
    // A login has limits of its own.
    test.setTimeout(0);
    const session = await lending?.take();
    test.setTimeout(Date.now() - startedAt + visitLimitMs(smoke));
    await reused.open();
    await reused.startTrace();
    if (wallet ?? session) await reused.page.context().setStorageState(mergeStates(wallet, session?.storageState));
    if (session) {
      const { headers, sessionStorage = [], storageState } = session;
      // Only the app's own origin is cleared, and a login may have left data in others.
      reused.mustReplace ||= storageState.origins.some((each) => each.origin !== origin);
      reused.mustReplace ||= Object.keys(headers).length + sessionStorage.length > 0;
      await actAs(reused.page, origin, session);
    }
    if (reused.page.viewportSize()?.width !== viewport.width) await reused.page.setViewportSize(viewport);
    const saveCoverage = await coverPages(reused.page.context(), app);
    const observed = await observe(reused, {
      app,
      route,
      smoke,
      isLast: loads === MAX_LOADS,
      onQuiet: onQuiet && ifFinal,
    });
    await saveCoverage();
    if (!observed?.navigationError) await lending?.giveBack().catch(() => {});
    const awaitsApi = isEarly();
    if (observed && !awaitsApi) return observed;
    await reused.clear(origin);
    if (awaitsApi) await sleep(RETRY_MS);
    else loads++;
  }
}
