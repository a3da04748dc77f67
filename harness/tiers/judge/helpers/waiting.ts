import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page, Request } from '@playwright/test';
import { futureWorkOf, TRACKERS, type FutureWork } from '../../routes/visit/pending-work.js';
import { eachContext } from './harness.js';

const POLL_MS = 20;
/** What follows a step or a request within this time is part of it. */
const EFFECT_MS = 150;
const LEAST_WAIT_MS = 100;
/** For how long after a step a chain of short timers is followed. */
const TIMER_CHAIN_MS = 3000;
const MAX_WAIT_MS = 5000;

export interface Waiting {
  /**
   * Waits for the effects of a step. Before checking that something did not happen, give it the time after the last step
   * in which it might. That time is cut short only if no request, timer, stream or animation could use it.
   */
  settled(withinMs?: number): Promise<void>;
  /** Before the server is asked again: if that time was cut short after a write, the server gets the rest of it. */
  serverCaughtUp(): Promise<void>;
  /** Whether nothing could change a page within this time. */
  isStill(forMs: number): Promise<boolean>;
}

export function watchActivity(page: Page): Waiting {
  const contexts: BrowserContext[] = [];
  const [open, overdue] = [new Set<Request>(), new Set<Request>()];
  let [lastRequestAt, lastStepAt, owedUntil] = [0, 0, 0];
  let [hasWritten, mayRefresh] = [false, false];
  const onEnd = (request: Request): void =>
    void ((open.delete(request) || overdue.delete(request)) && (lastRequestAt = performance.now()));
  eachContext(page, (context) => {
    contexts.push(context);
    // A page that it does not reach in time is waited for in full.
    context.addInitScript(TRACKERS).catch(() => {});
    context.on('request', (request) => request.resourceType() !== 'eventsource' && open.add(request));
    context.on('request', (request) => (hasWritten ||= !['GET', 'HEAD', 'OPTIONS'].includes(request.method())));
    context.on('response', (response) => response.headers().refresh && (mayRefresh = true));
    context.on('requestfinished', onEnd).on('requestfailed', onEnd);
  });

  /** Gives nothing if a request was under way meanwhile. */
  async function look(): Promise<FutureWork | undefined> {
    const askedAt = performance.now();
    const pages = open.size > 0 ? [] : contexts.flatMap((context) => context.pages());
    const [work] = await Promise.all([futureWorkOf(pages), sleep(POLL_MS)]);
    if (open.size > 0 || lastRequestAt >= askedAt) return undefined;
    return overdue.size > 0 || mayRefresh ? { ...work, nextMs: 0 } : work;
  }

  async function settled(withinMs = 0): Promise<void> {
    const startedAt = performance.now();
    if (withinMs > 0) await sleep(Math.max(0, lastStepAt + LEAST_WAIT_MS - startedAt));
    const wantedUntil = withinMs > 0 ? lastStepAt + withinMs : startedAt + EFFECT_MS;
    while (performance.now() < Math.max(startedAt, wantedUntil) + MAX_WAIT_MS) {
      const askedAt = performance.now();
      const work = await look();
      if (!work || (withinMs > 0 && work.timers > 0 && askedAt < lastStepAt + TIMER_CHAIN_MS)) continue;
      if (askedAt + work.nextMs > Math.max(wantedUntil, lastRequestAt + EFFECT_MS)) break;
    }
    // One that never ends is waited for once, but may still bring something.
    for (const request of open) overdue.add(request);
    open.clear();
    if (withinMs === 0) lastStepAt = performance.now();
    else if (hasWritten) owedUntil = wantedUntil;
  }

  async function serverCaughtUp(): Promise<void> {
    if (owedUntil === 0) return;
    await sleep(Math.max(0, owedUntil - performance.now()));
    [owedUntil, hasWritten] = [0, false];
  }

  return { settled, serverCaughtUp, isStill: async (forMs) => ((await look())?.nextMs ?? 0) > forMs };
}
