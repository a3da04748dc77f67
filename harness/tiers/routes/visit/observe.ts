import { setTimeout as sleep } from 'node:timers/promises';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { messageOf } from '../../../system/abort.js';
import { readLoginSigns, type LoginSigns } from '../../users/login-form.js';
import { isOnApp, shortAddress, urlOfPath } from '../addresses.js';
import type { App } from '../playwright/job.js';
import { isRedirectTo } from '../redirects.js';
import { readDownload, type DownloadedFile } from './download.js';
import { countOpaque, layOutSkipped } from './in-page.js';
import { PageActivity } from './page-activity.js';
import { PageErrors } from './page-errors.js';
import { readPageText, shows, type PageText } from './page-text.js';
import { futureWorkOf, pendingWork } from './pending-work.js';
import type { ReusedPage } from './reused-page.js';

const POLL_MS = 25;
const FIRST_READ_MS = 500;
const QUIET_MS = 100;
/** How long after the last request a chain of timers is still waited for. */
const TIMERS_MS = 3000;
/** For how long a page must have had nothing pending before what it lacks is no longer waited for. */
const STILL_MS = 1000;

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
  navigationError: string | undefined;
  exceptions: string[];
  consoleErrors: string[];
  foreignErrors: string[];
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
}

/** Loads a route and waits until it has settled. Gives nothing if it must be visited again. */
export async function observe(reused: ReusedPage, target: Target): Promise<PageObservation | undefined> {
  const { app, route, smoke, isLast } = target;
  const url = urlOfPath(app.url, route.path);
  const errors = new PageErrors(reused.page, {
    ownPorts: [new URL(app.url).port, ...(app.servicePorts ?? [])],
    ignoreErrors: [...(smoke.ignoreErrors ?? []), ...(route.ignoreErrors ?? [])],
    expectedStatus: route.status,
  });
  const activity = new PageActivity(reused.page);
  const giveUp = (): boolean => activity.wasReloaded && !isLast;
  const { timeoutMs, hydrationTimeoutMs, minBodyTextLength } = smoke.defaults;
  const { selectors, visibleText: needles } = route.assertions;
  let lapAt = performance.now();
  const lap = (): number => -(lapAt - (lapAt = performance.now()));

  const error = await reused.page
    .goto(url, { waitUntil: 'domcontentloaded', timeout: timeoutMs })
    .then(() => undefined, messageOf);
  const navigationError = activity.document ? undefined : error?.split('\n')[0]?.replace(/^page\.\w+: /, '');
  if (navigationError) {
    reused.mustReplace = true;
    // While a navigation waits for its answer, the page cannot be read. The browser's own error page refuses this.
    await reused.devtools.send('Page.stopLoading').catch(() => {});
  }
  if (error?.includes('Download is starting')) await waitUntil(timeoutMs, async () => activity.download !== undefined);
  const saved = error !== undefined && activity.download;
  const download = saved && activity.document ? await readDownload(saved, activity.document, timeoutMs) : undefined;
  const hasPage = !download && !navigationError;
  const chain = (): string[] => activity.addresses.map((address) => shortAddress(address, app.url));
  const loadMs = lap();

  // A page that has failed and gone quiet will not show more, however long we wait.
  const isBroken = (): boolean => errors.exceptions.size > 0 || (activity.document?.status() ?? 500) >= 400;
  let pendingAt = performance.now();
  const isStill = async (leftMs: number): Promise<boolean> => {
    // Asking costs a frame and a snapshot in the trace, which a page that is still loading is spared.
    const isBusy = activity.awaitsServer || activity.quietMs < 2 * QUIET_MS;
    if (isBusy || (await futureWorkOf([reused.page])).nextMs < leftMs) pendingAt = performance.now();
    return performance.now() - pendingAt >= STILL_MS;
  };
  const isFinal = async (leftMs: number): Promise<boolean> =>
    giveUp() || !hasPage || (isBroken() && (await isQuiet(reused, activity))) || isStill(leftMs);
  const hasRendered = async (): Promise<boolean> => (await read(reused, [])).text.length >= minBodyTextLength;
  const isComplete = async (): Promise<boolean> => {
    if (route.redirectsTo && !isRedirectTo(chain(), route.redirectsTo)) return false;
    const { texts, visibleSelectors } = await read(reused, selectors);
    return needles.every((needle) => shows(texts, needle)) && visibleSelectors.length === selectors.length;
  };

  // Reading a page that is still fetching its code only slows it.
  await activity.waitForQuiet(POLL_MS, FIRST_READ_MS);
  let rendered = false;
  await waitUntil(hydrationTimeoutMs, async (leftMs) => (rendered = await hasRendered()) || isFinal(leftMs));
  const renderMs = lap();
  if (rendered && (needles.length + selectors.length > 0 || route.redirectsTo))
    await waitUntil(timeoutMs, async (leftMs) => (await isComplete()) || isFinal(leftMs));
  await waitUntil(timeoutMs, async () => {
    await activity.waitForQuiet(QUIET_MS, QUIET_MS);
    return giveUp() || !hasPage || isQuiet(reused, activity);
  });
  const settleMs = lap();

  // Read last: a page that showed its text and then lost it has not rendered.
  const content = download ? contentOfFile(download) : await read(reused, selectors);
  const mayBeLogin = chain().length > 1 || route.as !== undefined;
  const loginSigns = mayBeLogin ? await readLoginSigns(reused.page, app.loginForms ?? []) : undefined;
  errors.stop();
  activity.stop();
  if (giveUp()) return undefined;
  return {
    ...content,
    isOnApp: activity.document !== undefined && isOnApp(activity.addresses.at(-1) ?? '', app.url),
    chain: chain(),
    status: activity.document?.status(),
    firstStatus: activity.firstStatus,
    download,
    loginSigns,
    navigationError,
    exceptions: [...errors.exceptions],
    consoleErrors: [...errors.consoleErrors],
    foreignErrors: [...errors.foreign],
    unfinished: [...(hasPage ? activity.inFlight : [])].map((request) => request.url()),
    loadMs,
    renderMs,
    settleMs,
    readMs: lap(),
  };
}

async function waitUntil(timeoutMs: number, isDone: (leftMs: number) => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await isDone(deadline - performance.now())) && performance.now() < deadline) await sleep(POLL_MS);
}

async function isQuiet(reused: ReusedPage, activity: PageActivity): Promise<boolean> {
  if (activity.quietMs < QUIET_MS) return false;
  const { timers, streams } = await reused.evaluate(pendingWork).catch(() => ({ timers: 1, streams: 0 }));
  return streams === 0 && activity.quietMs >= (timers > 0 ? TIMERS_MS : QUIET_MS);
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
