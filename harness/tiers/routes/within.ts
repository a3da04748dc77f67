import { setTimeout as sleep } from 'node:timers/promises';
import { duration } from '../../system/text.js';

/** A page that is stuck in a loop answers nothing, ever. */
export function within<Result>(limitMs: number, signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  const finished = new AbortController();
  const timeUp = sleep(limitMs, undefined, { signal: AbortSignal.any([signal, finished.signal]) }).then(() => {
    throw new Error(`It did not answer within ${duration(limitMs)}.`);
  });
  return Promise.race([work, timeUp]).finally(() => finished.abort());
}
