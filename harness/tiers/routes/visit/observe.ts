import { setTimeout as sleep } from 'node:timers/promises';
import type { Route, Smoke } from '../../../spec/schemas/smoke.js';
import { messageOf } from '../../../system/abort.js';
import { countOpaque, pendingTimers, visibleText } from './in-page.js';
import { PageActivity } from './page-activity.js';
import type { ReusedPage } from './reused-page.js';

const POLL_MS = 25;
const FIRST_READ_MS = 500;
const QUIET_MS = 100;
/** How long after the last request a chain of timers is still waited for. */
const TIMERS_MS = 3000;

interface Content {
  text: string;
  visibleSelectors: string[];
}

/** What was seen on a route once it had settled. */
export interface PageObservation extends Content {
  requestedUrl: string;
  finalUrl: string;
  status: number | undefined;
  navigationError: string | undefined;
  exceptions: string[];
  consoleErrors: string[];
  /** Requests that were still in flight when the time was up. */
  unfinished: string[];
  loadMs: number;
  renderMs: number;
  settleMs: number;
  readMs: number;
}

export function shows(text: string, needle: string): boolean {
  return text.toLowerCase().includes(needle.replace(/\s+/g, ' ').trim().toLowerCase());
}

interface Target {
  url: string;
  route: Route;
  smoke: Smoke;
  /** Whether a page that reloads itself is taken as it is. */
  isLast: boolean;
}

/** Loads a route and waits until it has settled. Gives nothing if it must be visited again. */
export async function observe(reused: ReusedPage, target: Target): Promise<PageObservation | undefined> {
  const { url, route, smoke, isLast } = target;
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
  const loadMs = lap();

  // A page that has failed and gone quiet will not show more, however long we wait.
  const isBroken = (): boolean => activity.exceptions.size > 0 || (activity.document?.status() ?? 500) >= 400;
  const isFinal = async (): Promise<boolean> => giveUp() || (isBroken() && (await isQuiet(reused, activity)));
  const hasRendered = async (): Promise<boolean> => (await read(reused, [])).text.length >= minBodyTextLength;
  const isComplete = async (): Promise<boolean> => {
    const { text, visibleSelectors } = await read(reused, selectors);
    return needles.every((needle) => shows(text, needle)) && visibleSelectors.length === selectors.length;
  };

  // Reading a page that is still fetching its code only slows it.
  await activity.waitForQuiet(POLL_MS, FIRST_READ_MS);
  let rendered = false;
  await waitUntil(hydrationTimeoutMs, async () => (rendered = await hasRendered()) || isFinal());
  const renderMs = lap();
  if (rendered && needles.length + selectors.length > 0)
    await waitUntil(timeoutMs, async () => (await isComplete()) || isFinal());
  await waitUntil(timeoutMs, async () => {
    await activity.waitForQuiet(QUIET_MS, QUIET_MS);
    return giveUp() || navigationError !== undefined || isQuiet(reused, activity);
  });
  const settleMs = lap();

  // Read last: a page that showed its text and then lost it has not rendered.
  const content = await read(reused, selectors);
  activity.stop();
  if (giveUp()) return undefined;
  return {
    ...content,
    requestedUrl: url,
    finalUrl: reused.url,
    status: activity.document?.status(),
    navigationError,
    exceptions: [...activity.exceptions],
    consoleErrors: [...activity.consoleErrors],
    unfinished: [...activity.inFlight].map((request) => request.url()),
    loadMs,
    renderMs,
    settleMs,
    readMs: lap(),
  };
}

async function waitUntil(timeoutMs: number, isDone: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (!(await isDone()) && performance.now() < deadline) await sleep(POLL_MS);
}

async function isQuiet(reused: ReusedPage, activity: PageActivity): Promise<boolean> {
  if (activity.quietMs < QUIET_MS) return false;
  const timers = await reused.evaluate(pendingTimers).catch(() => 1);
  return activity.quietMs >= (timers > 0 ? TIMERS_MS : QUIET_MS);
}

async function read(reused: ReusedPage, selectors: string[]): Promise<Content> {
  // A navigation can take the document away in mid-read.
  for (let tries = 1; ; tries++) {
    try {
      const text = await reused.evaluate(visibleText);
      const counts = await Promise.all(
        selectors.map((selector) => reused.page.locator(selector).filter({ visible: true }).evaluateAll(countOpaque)),
      );
      return { text, visibleSelectors: selectors.filter((_, index) => counts[index]) };
    } catch (error) {
      if (tries === 20 || reused.page.isClosed()) throw error;
      await sleep(POLL_MS);
    }
  }
}
