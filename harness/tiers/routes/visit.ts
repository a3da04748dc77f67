import { setTimeout as sleep } from 'node:timers/promises';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { messageOf } from '../../system/abort.js';
import { countOpaque, pendingTimers, visibleText } from './in-page.js';
import { PageWatch } from './page-watch.js';
import type { Tab } from './tab.js';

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
export interface Sight extends Content {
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
export async function look(tab: Tab, target: Target): Promise<Sight | undefined> {
  const watch = new PageWatch(tab.page);
  const giveUp = (): boolean => watch.disturbed && !target.isLast;
  const sight = await observe(tab, watch, target, giveUp).finally(() => watch.stop());
  return giveUp() ? undefined : sight;
}

async function observe(tab: Tab, watch: PageWatch, target: Target, giveUp: () => boolean): Promise<Sight> {
  const { url, route, smoke } = target;
  const { timeoutMs, hydrationTimeoutMs, minBodyTextLength } = smoke.defaults;
  const { selectors, visibleText: needles } = route.assertions;
  let lapAt = performance.now();
  const lap = (): number => -(lapAt - (lapAt = performance.now()));

  const navigationError = await tab.navigate(url, timeoutMs).then(
    () => undefined,
    (error: unknown) =>
      watch.document
        ? undefined
        : messageOf(error)
            .split('\n')[0]
            ?.replace(/^page\.\w+: /, ''),
  );
  if (navigationError) await tab.stopLoading();
  const loadMs = lap();

  // A page that has failed and gone quiet will not show more, however long we wait.
  const isBroken = (): boolean => watch.exceptions.size > 0 || (watch.document?.status() ?? 500) >= 400;
  const isHopeless = async (): Promise<boolean> => giveUp() || (isBroken() && (await isQuiet(tab, watch)));
  const hasRendered = async (): Promise<boolean> => (await read(tab, [])).text.length >= minBodyTextLength;
  const isComplete = async (): Promise<boolean> => {
    const { text, visibleSelectors } = await read(tab, selectors);
    return needles.every((needle) => shows(text, needle)) && visibleSelectors.length === selectors.length;
  };

  // Reading a page that is still fetching its code only slows it.
  await watch.lull(POLL_MS, FIRST_READ_MS);
  let rendered = false;
  await waitUntil(hydrationTimeoutMs, async () => (rendered = await hasRendered()) || isHopeless());
  const renderMs = lap();
  if (rendered && needles.length + selectors.length > 0)
    await waitUntil(timeoutMs, async () => (await isComplete()) || isHopeless());
  await waitUntil(timeoutMs, async () => {
    await watch.lull(QUIET_MS, QUIET_MS);
    return giveUp() || navigationError !== undefined || isQuiet(tab, watch);
  });
  const settleMs = lap();

  // Read last: a page that showed its text and then lost it has not rendered.
  const content = await read(tab, selectors);
  return {
    ...content,
    requestedUrl: url,
    finalUrl: tab.url,
    status: watch.document?.status(),
    navigationError,
    exceptions: [...watch.exceptions],
    consoleErrors: [...watch.consoleErrors],
    unfinished: [...watch.inFlight].map((request) => request.url()),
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

async function isQuiet(tab: Tab, watch: PageWatch): Promise<boolean> {
  if (watch.quietMs < QUIET_MS) return false;
  const timers = await tab.call(pendingTimers).catch(() => 1);
  return watch.quietMs >= (timers > 0 ? TIMERS_MS : QUIET_MS);
}

async function read(tab: Tab, selectors: string[]): Promise<Content> {
  // A navigation can take the document away in mid-read.
  for (let tries = 1; ; tries++) {
    try {
      const text = await tab.call(visibleText);
      const counts = await Promise.all(
        selectors.map((selector) => tab.page.locator(selector).filter({ visible: true }).evaluateAll(countOpaque)),
      );
      return { text, visibleSelectors: selectors.filter((_, index) => counts[index]) };
    } catch (error) {
      if (tries === 20 || tab.page.isClosed()) throw error;
      await sleep(POLL_MS);
    }
  }
}
