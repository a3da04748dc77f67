import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { Observer } from '../../../browser/observer/observer.js';
import { isStill, settle } from '../../../browser/observer/settle.js';
import { supportOf } from './harness.js';

const MAX_WAIT_MS = 5000;

/** `subject` is marked in the step's picture. */
type RunStep = (text: string, work: () => Promise<unknown>, subject?: Locator) => Promise<void>;

export interface Watch extends Pick<Observer, 'events'> {
  /** A step that uses the app or gets somewhere. Its effects are waited for. */
  act: RunStep;
  /** A step that reads or verifies. */
  check: RunStep;
  /** Notes a value, or the promise of one, as what the step observed. It gives it back. */
  seen<Value>(value: Value): Value;
  /** The app's console errors and uncaught exceptions so far. */
  errors: string[];
  /**
   * Waits for the effects of a step. Before checking that something did not happen, give it the time after the last step
   * in which it might. That time is cut short only if no request, timer, stream or animation could use it.
   */
  settled(withinMs?: number): Promise<void>;
  /** Before the server is asked again: if that time was cut short after a write, the server gets the rest of it. */
  serverCaughtUp(): Promise<void>;
  isStill(forMs: number): Promise<boolean>;
}

/** Called before the first step. `currentPage` follows a switch to another tab or user. */
export function watch(currentPage: () => Page): Watch {
  const support = supportOf(currentPage());
  const observer = support?.observer ?? new Observer();
  if (!support) void observer.track(currentPage().context());
  const { traffic } = observer;
  let [lastStepAt, owedUntil, writesCaughtUp] = [0, 0, 0];

  async function settled(withinMs = 0): Promise<void> {
    if (withinMs === 0) {
      traffic.noteStep();
      await settle(observer, { limitMs: MAX_WAIT_MS, isBetweenSteps: true });
      lastStepAt = performance.now();
    } else {
      await settle(observer, { limitMs: withinMs + MAX_WAIT_MS, watchUntil: lastStepAt + withinMs });
      if (traffic.writes > writesCaughtUp) owedUntil = lastStepAt + withinMs;
    }
    // A request that never ends is waited for once.
    traffic.inFlight.clear();
  }

  async function serverCaughtUp(): Promise<void> {
    if (owedUntil === 0) return;
    await sleep(Math.max(0, owedUntil - performance.now()));
    [owedUntil, writesCaughtUp] = [0, traffic.writes];
  }

  let observed: Promise<unknown> | undefined;
  const runner =
    (acts: boolean): RunStep =>
    async (text, work, subject) => {
      const end = support?.steps.begin(text, subject);
      observed = undefined;
      try {
        if (acts) await serverCaughtUp();
        await work();
        if (acts) await settled();
      } catch (error) {
        await end?.(currentPage(), false, error instanceof Error ? error.message : error);
        throw error;
      }
      await end?.(currentPage(), true, await observed);
    };
  return {
    settled,
    serverCaughtUp,
    isStill: (forMs) => isStill(observer, forMs),
    errors: observer.errors.messages,
    events: observer.events,
    act: runner(true),
    check: runner(false),
    seen: (value) => ((observed = Promise.resolve(value).catch(() => undefined)), value),
  };
}
