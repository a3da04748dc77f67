import { setTimeout as sleep } from 'node:timers/promises';
import { isOnApp, shortAddress, urlOfPath } from '../../../browser/addresses.js';
import { isStill, settle, waitFor } from '../../../browser/observer/settle.js';
import { readPageText, shows, type PageText } from '../../../browser/page-text.js';
import type { App } from '../../../browser/runner/job.js';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { messageOf } from '../../../system/abort.js';
import { clip } from '../../../system/text.js';
import { readLoginSigns, type LoginSigns } from '../../users/login-form.js';
import { isRedirectTo } from '../redirects.js';
import { readDownload, type DownloadedFile } from './download.js';
import { countOpaque, layOutSkipped } from './in-page.js';
import type { ReusedPage } from './reused-page.js';

const POLL_MS = 25;
const FIRST_READ_MS = 500;
const MAX_ERRORS = 20;

interface Content {
  text: string;
  texts: PageText;
  visibleSelectors: string[];
}

/** What was seen on a route once it had settled. */
export interface PageObservation extends Content {
  isOnApp: boolean;
  /** Each address on the way, from the route's own to the last. Those on the app are paths. */
  chain: string[];
  status: number | undefined;
  firstStatus: number | undefined;
  download: DownloadedFile | undefined;
  /** Read only where they could fail the route: after a redirect, or for a user. */
  loginSigns: LoginSigns | undefined;
  /** That the user had to log in again, or could not. */
  sessionNote?: string;
  /** The visit before it, with the same session, was not turned away. */
  wasJustAccepted?: true;
  navigationError: string | undefined;
  exceptions: string[];
  consoleErrors: string[];
  foreignErrors: string[];
  refusals: string[];
  /** A script's request got a 401, and no later try of it was accepted. */
  isUnauthorized: boolean;
  /** Requests that were still in flight when the time was up. */
  unfinished: string[];
  loadMs: number;
  renderMs: number;
  settleMs: number;
  readMs: number;
}

interface Target {
  app: App;
  route: Route;
  smoke: Smoke;
  /** Whether a page that reloads itself is taken as it is. */
  isLast: boolean;
  /** Called once the page has nothing more to ask of the server. */
  onQuiet?: () => void;
}

/** Loads a route and waits until it has settled. Gives nothing if it must be visited again. */
export async function observe(reused: ReusedPage, target: Target): Promise<PageObservation | undefined> {
  const { app, route, smoke, isLast, onQuiet } = target;
  const { page, observer } = reused;
  const { timeoutMs, hydrationTimeoutMs, minBodyTextLength } = smoke.defaults;
  const { selectors, visibleText: needles } = route.assertions;
  const ignoreErrors = [...(smoke.ignoreErrors ?? []), ...(route.ignoreErrors ?? [])];
  observer.reset({ ...app.errorRules, ignoreErrors, expectedStatus: route.status });
  const { errors, traffic } = observer;
  const navigation = observer.navigationOf(page);
  const url = urlOfPath(app.url, route.path);
  function chain(): string[] {
    const [request, arrival] = navigation.addresses;
    // A request has no "#/…", and gaining the route's own is no redirect.
    const from = arrival === url && url.startsWith(`${request}#`) ? 1 : 0;
    return navigation.addresses.slice(from).map((address) => shortAddress(address, app.url));
  }

  const startedAt = performance.now();
  const { navigationError, download } = await open(reused, url, timeoutMs);
  const hasPage = !download && !navigationError;
  const loadedAt = performance.now();

  const mustRevisit = (): boolean => navigation.wasReloaded && !isLast;
  const isBroken = (): boolean => errors.exceptions.size > 0 || (navigation.document?.status() ?? 500) >= 400;
  const comesTo = async (holds: () => Promise<boolean>, limitMs: number): Promise<boolean> =>
    hasPage && waitFor(observer, async () => mustRevisit() || holds(), { limitMs, isBroken });
  const hasRendered = async (): Promise<boolean> => (await read(reused, [])).text.length >= minBodyTextLength;
  const isComplete = async (): Promise<boolean> => {
    if (route.redirectsTo && !isRedirectTo(chain(), route.redirectsTo)) return false;
    const { texts, visibleSelectors } = await read(reused, selectors);
    return needles.every((needle) => shows(texts, needle)) && visibleSelectors.length === selectors.length;
  };

  // Reading a page that is still fetching its code only slows it.
  while (traffic.quietMs < POLL_MS && performance.now() < loadedAt + FIRST_READ_MS) await sleep(POLL_MS);
  const rendered = await comesTo(hasRendered, hydrationTimeoutMs);
  const renderedAt = performance.now();
  if (rendered && (needles.length + selectors.length > 0 || route.redirectsTo)) await comesTo(isComplete, timeoutMs);
  if (onQuiet && hasPage && (await isStill(observer, timeoutMs)) && !mustRevisit()) onQuiet();
  if (hasPage && !mustRevisit()) await settle(observer, { limitMs: timeoutMs });
  if (!mustRevisit()) onQuiet?.();
  const settledAt = performance.now();

  // Read last: a page that showed its text and then lost it has not rendered.
  const content = download ? contentOfFile(download) : await read(reused, selectors);
  const mayBeLogin = chain().length > 1 || route.as !== undefined;
  const loginSigns = mayBeLogin ? await readLoginSigns(page, app.loginForms ?? []) : undefined;
  if (mustRevisit()) return undefined;
  const listed = (all: Set<string>): string[] => [...all].slice(0, MAX_ERRORS).map((error) => clip(error, 2000));
  return {
    ...content,
    isOnApp: navigation.document !== undefined && isOnApp(navigation.addresses.at(-1) ?? '', app.url),
    chain: chain(),
    status: navigation.document?.status(),
    firstStatus: navigation.firstStatus,
    download,
    loginSigns,
    navigationError,
    exceptions: listed(errors.exceptions),
    consoleErrors: listed(errors.consoleErrors),
    foreignErrors: listed(errors.foreign),
    refusals: listed(errors.refusals),
    isUnauthorized: observer.unauthorized.size > 0,
    unfinished: [...(hasPage ? traffic.inFlight : [])].map((request) => request.url()),
    loadMs: loadedAt - startedAt,
    renderMs: renderedAt - loadedAt,
    settleMs: settledAt - renderedAt,
    readMs: performance.now() - settledAt,
  };
}

/** Gives neither an error nor a download if there is a page to look at. */
async function open(
  reused: ReusedPage,
  url: string,
  timeoutMs: number,
): Promise<{ navigationError?: string; download?: DownloadedFile }> {
  const { page, observer, devtools } = reused;
  const navigation = observer.navigationOf(page);
  const error = await page.goto(url, { waitUntil: 'domcontentloaded', timeout: timeoutMs }).then(() => '', messageOf);
  if (!error) return {};
  if (!navigation.document) {
    reused.mustReplace = true;
    // While a navigation waits for its answer, the page cannot be read. The browser's own error page refuses this.
    await devtools.send('Page.stopLoading').catch(() => {});
    return { navigationError: error.split('\n')[0]!.replace(/^page\.\w+: /, '') };
  }
  if (error.includes('Download is starting') && !navigation.download)
    await page.waitForEvent('download', { timeout: timeoutMs }).catch(() => {});
  return { download: navigation.download && (await readDownload(navigation.download, navigation.document, timeoutMs)) };
}

function contentOfFile(file: DownloadedFile): Content {
  const text = (file.text ?? '').replace(/\s+/g, ' ').trim();
  return { text, texts: [text], visibleSelectors: [] };
}

async function read(reused: ReusedPage, selectors: string[]): Promise<Content> {
  // A navigation can take the document away in mid-read.
  for (let tries = 1; ; tries++) {
    try {
      const [, texts] = await Promise.all([reused.evaluate(layOutSkipped), readPageText(reused.page, reused.devtools)]);
      const counts = await Promise.all(
        selectors.map((selector) => reused.page.locator(selector).filter({ visible: true }).evaluateAll(countOpaque)),
      );
      return { text: texts[0]!, texts, visibleSelectors: selectors.filter((_, index) => counts[index]) };
    } catch (error) {
      if (tries === 20 || reused.page.isClosed()) throw error;
      await sleep(POLL_MS);
    }
  }
}
