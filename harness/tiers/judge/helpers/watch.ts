import type { Page } from '@playwright/test';
import { eachContext, supportOf } from './harness.js';
import { watchActivity, type Waiting } from './waiting.js';

/** Marks an answer that the harness gave in the server's place. */
export const DROPPED_HEADER = 'x-harness-dropped';

type RunStep = (text: string, work: () => Promise<unknown>) => Promise<void>;

export interface Watch extends Waiting {
  /** A step that uses the app or gets somewhere. Its effects are waited for. */
  act: RunStep;
  /** A step that reads or verifies. */
  check: RunStep;
  /** Notes a value, or the promise of one, as what the step observed. It gives it back. */
  seen<Value>(value: Value): Value;
  /** The console's errors and the uncaught exceptions so far. */
  errors: string[];
  /** Each answered request and dialog so far, as `POST /notes 201` or `confirm: Sure?`. */
  events: string[];
}

/** Called before the first step. `currentPage` follows a switch to another tab or user. */
export function watch(currentPage: () => Page): Watch {
  const support = supportOf(currentPage());
  const waiting = watchActivity(currentPage());
  const errors: string[] = [];
  const events: string[] = [];
  const keep = (text: string, url: string): void => {
    if (!url.endsWith('/favicon.ico') && !support?.ignores(text) && !support?.ignores(url)) errors.push(text);
  };
  eachContext(currentPage(), (context) => {
    context.on('weberror', (event) => keep(String(event.error()), event.location?.().url ?? ''));
    context.on('console', (message) => message.type() === 'error' && keep(message.text(), message.location().url));
    context.on('dialogclosed', (dialog) => events.push(`${dialog.type()}: ${dialog.message()}`));
    context.on('response', (response) => {
      const { pathname, search } = new URL(response.url());
      if (!response.headers()[DROPPED_HEADER])
        events.push(`${response.request().method()} ${pathname}${search} ${response.status()}`);
    });
  });

  let observed: Promise<unknown> | undefined;
  const runner =
    (acts: boolean): RunStep =>
    async (text, work) => {
      const end = support?.steps.begin(text);
      observed = undefined;
      try {
        if (acts) await waiting.serverCaughtUp();
        await work();
        if (acts) await waiting.settled();
      } catch (error) {
        await end?.(currentPage(), false, error instanceof Error ? error.message : error);
        throw error;
      }
      await end?.(currentPage(), true, await observed);
    };
  return {
    ...waiting,
    errors,
    events,
    act: runner(true),
    check: runner(false),
    seen: (value) => ((observed = Promise.resolve(value).catch(() => undefined)), value),
  };
}
