import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page } from '@playwright/test';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { messageOf } from '../../system/abort.js';
import { countOpaque, pendingTimers, trackTimers, visibleText } from './in-page.js';
import { PageWatch } from './page-watch.js';

const MAX_VISITS = 3;
const POLL_MS = 25;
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

export async function visitRoute(context: BrowserContext, baseUrl: string, route: Route, smoke: Smoke): Promise<Sight> {
  await context.addInitScript(trackTimers);
  const url = `${baseUrl.replace(/\/$/, '')}/${route.path.replace(/^\//, '')}`;
  for (let visit = 1; ; visit++) {
    const page = await context.newPage();
    const watch = new PageWatch(page);
    const isLast = visit === MAX_VISITS;
    const sight = await look(page, watch, { url, route, smoke, giveUp: () => watch.disturbed && !isLast });
    if (!watch.disturbed || isLast) return sight;
    await page.close();
    // The next visit must be a first visit again, or an error of first visits only would be lost.
    await context.setStorageState({ cookies: [], origins: [] });
  }
}

interface Target {
  url: string;
  route: Route;
  smoke: Smoke;
  giveUp(): boolean;
}

async function look(page: Page, watch: PageWatch, { url, route, smoke, giveUp }: Target): Promise<Sight> {
  const { timeoutMs, hydrationTimeoutMs, minBodyTextLength } = smoke.defaults;
  const { selectors, visibleText: needles } = route.assertions;
  let lapAt = performance.now();
  const lap = (): number => -(lapAt - (lapAt = performance.now()));

  const navigationError = await page.goto(url, { waitUntil: 'domcontentloaded', timeout: timeoutMs }).then(
    () => undefined,
    (error: unknown) => (watch.document ? undefined : messageOf(error).split('\n')[0]),
  );
  const loadMs = lap();

  // A page that has failed and gone quiet will not show more, however long we wait.
  const isBroken = (): boolean => watch.exceptions.size > 0 || (watch.document?.status() ?? 500) >= 400;
  const isHopeless = async (): Promise<boolean> => giveUp() || (isBroken() && (await isQuiet(page, watch)));
  const hasRendered = async (): Promise<boolean> => (await read(page, [])).text.length >= minBodyTextLength;
  const isComplete = async (): Promise<boolean> => {
    const { text, visibleSelectors } = await read(page, selectors);
    return needles.every((needle) => shows(text, needle)) && visibleSelectors.length === selectors.length;
  };

  await waitUntil(hydrationTimeoutMs, async () => (await hasRendered()) || isHopeless());
  const renderMs = lap();
  if (await hasRendered()) await waitUntil(timeoutMs, async () => (await isComplete()) || isHopeless());
  await waitUntil(timeoutMs, async () => giveUp() || navigationError !== undefined || isQuiet(page, watch));
  const settleMs = lap();

  // Read last: a page that showed its text and then lost it has not rendered.
  const content = await read(page, selectors);
  return {
    ...content,
    requestedUrl: url,
    finalUrl: page.url(),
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

async function isQuiet(page: Page, watch: PageWatch): Promise<boolean> {
  const quietMs = (): number => (watch.inFlight.size > 0 ? 0 : performance.now() - watch.lastActivityAt);
  if (quietMs() < QUIET_MS) return false;
  const timers = await page.evaluate(pendingTimers).catch(() => 1);
  return quietMs() >= (timers > 0 ? TIMERS_MS : QUIET_MS);
}

async function read(page: Page, selectors: string[]): Promise<Content> {
  // A navigation can take the document away in mid-read.
  for (let tries = 1; ; tries++) {
    try {
      const text = await page.evaluate(visibleText);
      const counts = await Promise.all(
        selectors.map((selector) => page.locator(selector).filter({ visible: true }).evaluateAll(countOpaque)),
      );
      return { text, visibleSelectors: selectors.filter((_, index) => counts[index]) };
    } catch (error) {
      if (tries === 20) throw error;
      await sleep(POLL_MS);
    }
  }
}
