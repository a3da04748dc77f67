import type { Defect } from '../../../model/check.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { oneLine } from '../../../system/text.js';
import { expectsRedirectStatus, wants } from '../checks.js';
import { isLoginPath, isRedirectTo, isSamePage, statesRedirect, wrongPage } from '../redirects.js';
import type { PageObservation } from './observe.js';

/** Whether a visit came to what its route is about. With `isElsewhere`, nothing else can be graded. */
export interface Arrival {
  defect?: Defect;
  warning?: string;
  isElsewhere?: true;
}

export function describeText({ text, download }: PageObservation): string {
  return `${download ? 'The file holds' : 'The page shows'}: ${oneLine(text, 600) || '(nothing)'}`;
}

export function gradeArrival(observed: PageObservation, route: Route, smoke: Smoke, loginPaths: string[]): Arrival {
  const { chain, download } = observed;
  const [first = route.path, final = first] = [chain[0], chain.at(-1)];
  const way = chain.length > 1 ? `The way there: ${chain.join(' → ')}\n` : '';
  const defect = (predicate: string): Defect => ({
    message: `${route.path}${route.as ? ` as "${route.as}"` : ''} ${predicate}.`,
    details: way + describeText(observed),
  });
  const elsewhere = (found: Defect): Arrival => ({ defect: found, isElsewhere: true });

  const status = expectsRedirectStatus(route) ? observed.firstStatus : observed.status;
  if (status === undefined)
    return elsewhere({ message: `${route.path} did not load.`, details: way + (observed.navigationError ?? '') });
  if (!observed.isOnApp && !(expectsRedirectStatus(route) && !route.redirectsTo))
    return elsewhere(defect(`leads away from the app, to ${final}`));
  if (route.redirectsTo && !isRedirectTo(chain, route.redirectsTo))
    return elsewhere(defect(`ends on ${final}, and should redirect to ${route.redirectsTo}`));

  const isRedirected = !isSamePage(first, final);
  if (!statesRedirect(route) && !isLoginPath(first, loginPaths)) {
    const { asksForPassword, isLoginForm } = observed.loginSigns ?? {};
    if (isRedirected && (isLoginPath(final, loginPaths) || asksForPassword))
      return elsewhere(wrongPage(route, chain, 'a login page'));
    // A refusal may offer to log in as someone else.
    if (route.as && isLoginForm && status < 400)
      return elsewhere(defect('shows a login form, so the app does not accept the session there'));
  }
  if (route.status ? status !== route.status : status >= 400)
    return { defect: defect(`answered with status ${status}${route.status ? `, not ${route.status}` : ''}`) };

  if (route.download && !download) return elsewhere(defect('shows a page, and should give a download'));
  if (download && !download.text) return elsewhere(defect(`gives the download "${download.name}" empty or cut short`));
  if (download && !route.download && !expectsRedirectStatus(route)) {
    const needsPage =
      route.assertions.selectors[0] || wants('accessibility', route, smoke) || wants('phone', route, smoke);
    const remedy = 'If it should be one, give the route "download: true"';
    if (needsPage || !download.isIntended)
      return elsewhere(defect(`is a download ("${download.name}"), not a page. ${remedy}`));
    return { warning: `It is a download ("${download.name}"), so the file's text was checked. ${remedy}.` };
  }
  return isRedirected && !statesRedirect(route) ? { warning: `It redirects: ${chain.join(' → ')}` } : {};
}
