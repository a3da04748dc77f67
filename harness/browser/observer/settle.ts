import { setTimeout as sleep } from 'node:timers/promises';
import type { Observer } from './observer.js';
import { pendingWorkOf, type PendingWork } from './pending-work.js';

const POLL_MS = 20;
const QUIET_MS = 100;
/** What follows a step or a request within this time is part of it. */
const EFFECT_MS = 150;
/** For how long after a step or a request a chain of short timers is followed. */
const TIMER_CHAIN_MS = 3000;
/** For how long the pages must have had nothing pending before what they lack is no longer waited for. */
const STILL_MS = 1000;

interface Settling {
  limitMs: number;
  /** Between two steps, timers and first messages are not waited for: the next step waits for what it needs. */
  isBetweenSteps?: boolean;
  /** Also waits for whatever could happen before this time. */
  watchUntil?: number;
}

/** Waits until the last step or request has had its effects. */
export async function settle(observer: Observer, { limitMs, isBetweenSteps, watchUntil = 0 }: Settling): Promise<void> {
  const { traffic } = observer;
  for (const deadline = performance.now() + limitMs; performance.now() < deadline;) {
    if (!isBetweenSteps) await sleep(Math.max(0, QUIET_MS - traffic.quietMs));
    const askedAt = performance.now();
    const work = await look(observer);
    if (!work) continue;
    const expectsMore = work.awaitsMessage || (work.hasShortTimer && traffic.quietMs < TIMER_CHAIN_MS);
    if (expectsMore && !isBetweenSteps) await sleep(QUIET_MS);
    else if (askedAt + work.nextMs > Math.max(watchUntil, traffic.activeAt + EFFECT_MS)) return;
  }
}

/** Whether nothing could change the pages within this time. */
export async function isStill(observer: Observer, forMs: number): Promise<boolean> {
  return ((await look(observer))?.nextMs ?? 0) > forMs;
}

/** Waits for a condition while anything could still bring it about. Pages that are broken only get to settle. */
export async function waitFor(
  observer: Observer,
  holds: () => Promise<boolean>,
  { limitMs, isBroken }: { limitMs: number; isBroken?: () => boolean },
): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  for (let pendingAt = performance.now(); !(await holds()); await sleep(POLL_MS)) {
    const leftMs = deadline - performance.now();
    if (isBroken?.()) return settle(observer, { limitMs: leftMs }).then(holds);
    // Asking costs a frame and a snapshot in a trace, which a page that is still loading is spared.
    if (observer.traffic.quietMs < 2 * QUIET_MS || !(await isStill(observer, leftMs))) pendingAt = performance.now();
    if (leftMs <= 0 || performance.now() - pendingAt >= STILL_MS) return false;
  }
  return true;
}

/** Gives nothing if a request was under way meanwhile. */
async function look(observer: Observer): Promise<PendingWork | undefined> {
  const { traffic, contexts } = observer;
  const { activeAt } = traffic;
  const pages = traffic.inFlight.size > 0 ? undefined : [...contexts].flatMap((context) => context.pages());
  const [work] = await Promise.all([pages && pendingWorkOf(pages), sleep(POLL_MS)]);
  if (!pages || !work || traffic.inFlight.size > 0 || traffic.activeAt !== activeAt) return undefined;
  const mayRefresh = pages.some((page) => observer.navigationOf(page).document?.headers().refresh);
  return traffic.open.size > 0 || mayRefresh ? { ...work, nextMs: 0 } : work;
}
