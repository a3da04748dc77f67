import { Abort } from '../system/abort.js';

/** Turns SIGINT, SIGTERM and SIGHUP into a cancellation, so that children are ended before we exit. */
export function cancelOnSignals(): AbortSignal {
  const cancellation = new AbortController();
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(event, () => cancellation.abort(new Abort('cancelled', 'Cancelled.')));
  }
  return cancellation.signal;
}
