import { notRun, outcomeOf, type Defect } from '../../model/check.js';
import type { Route } from '../../spec/schemas/smoke.js';
import { expectsRedirectStatus, routeId, type Visit } from './checks.js';

const LOGIN_PATH =
  /\/((log|sign)[-_]?(in|on)|auth(enticate|orize)?|sso|sessions?\/new)(\.\w+|\/(identifier|password|email|factor-one))?$/i;
const LOCALE = /^\/([a-z]{2})([-_]([a-z]{2}|han[st]|latn|cyrl))?(?=\/|$)/i;
const LANGUAGES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

function parse(path: string): URL {
  return new URL(`http://app/${path.replace(/^\//, '')}`);
}

/** The page that a path leads to: without its query, index file or last slash, but with a single-page app's "#/…". */
export function pageOf(path: string): string {
  const { pathname, hash } = parse(path);
  const bare = (part: string): string => part.replace(/\/(index\.\w+)?$/, '');
  return bare(bare(pathname) + (/^#!?(\/[^?]*)/.exec(hash)?.[1] ?? '')) || '/';
}

/** A language or an extension that the server adds leaves it the same page. */
export function isSamePage(requested: string, final: string): boolean {
  const [from, to] = [pageOf(requested), pageOf(final)];
  const withoutLocale = to.replace(LOCALE, (prefix, language: string) => (LANGUAGES.of(language) ? '' : prefix));
  return [to, withoutLocale || '/', to.replace(/\.html?$/, '')].includes(from) || from === `${to}.html`;
}

/** Whether the addresses of a visit lead from its own to `wanted`. The query counts only as far as that states it. */
export function isRedirectTo(chain: string[], wanted: string): boolean {
  const [first = '', final = first] = [chain[0], chain.at(-1)];
  // "/hr" may be "/" in Croatian, but a visit that stays there was not redirected.
  const hasLeft = pageOf(first) === pageOf(wanted) ? chain.length > 1 : pageOf(first) !== pageOf(final);
  const query = parse(final).searchParams;
  const hasQuery = [...parse(wanted).searchParams].every(([name, value]) => query.getAll(name).includes(value));
  return hasLeft && isSamePage(wanted, final) && hasQuery;
}

export function isLoginPath(path: string, known: string[]): boolean {
  // Where the form is on the home page, that page is more than a login page.
  return LOGIN_PATH.test(pageOf(path)) || known.some((each) => pageOf(each) !== '/' && isSamePage(each, path));
}

export function statesRedirect(route: Route): boolean {
  return route.redirectsTo !== undefined || expectsRedirectStatus(route);
}

/** For a route that was about to be graded on another page than its own. `chain` has each address on the way. */
export function wrongPage({ path, as }: Route, chain: string[], what: string): Defect {
  const final = chain.at(-1) ?? path;
  const remedies = [
    as
      ? `To check the page itself: the app must accept the session of "${as}" there.`
      : 'To check the page itself: give the route "as: USER", with a user from the spec\'s "users".',
    `If this is what should happen: give the route "redirectsTo: ${pageOf(final)}".`,
  ];
  return {
    message: `${path}${as ? ` as "${as}"` : ''} ends on ${final}, ${what}.`,
    details: [
      `The way there: ${chain.join(' → ')}`,
      ...remedies,
      'Do not remove a guard that the brief asks for. If the brief wants this redirect, the smoke file must change: say that you are blocked.',
    ].join('\n'),
  };
}

/** Fails the routes that were all sent to one other page: whatever that page shows says nothing of them. */
export function failSharedRedirects(visits: [Route, Visit][]): Visit[] {
  const redirected = visits.flatMap(([route, visit]) => {
    const [first, ...rest] = visit.route?.redirects ?? [];
    const isUnstated = first !== undefined && !statesRedirect(route) && !isSamePage(first, rest.at(-1) ?? first);
    return isUnstated ? [{ route, chain: [first, ...rest], from: pageOf(first), to: pageOf(rest.at(-1)!) }] : [];
  });
  return visits.map(([route, visit]) => {
    const own = redirected.find((each) => each.route === route);
    const statusId = routeId(route, 'status');
    const isShared = own && redirected.some(({ from, to }) => to === own.to && from !== own.from);
    if (!isShared || visit.outcomes.some(({ id, status }) => id === statusId && status === 'fail')) return visit;
    const defect = wrongPage(route, own.chain, 'as another route does');
    return {
      ...visit,
      outcomes: visit.outcomes.map(({ id, durationMs, period }) =>
        id === statusId ? { ...outcomeOf(id, defect, durationMs), period } : notRun(id, `${route.path} did not load`),
      ),
    };
  });
}
