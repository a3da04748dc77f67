import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { infrastructure, messageOf } from '../../system/abort.js';

const TRIES = 3;
const TIMEOUT_MS = 10_000;
const PAUSE_MS = 500;
/** A relay knows its chain id by itself, but needs its mirror node for this. */
const REQUEST = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'eth_blockNumber', params: [] });
const replySchema = z.object({ result: z.string().startsWith('0x') });

/** Aborts unless the JSON-RPC relay answers. */
export async function requireRelay(url: string, cancelled: AbortSignal): Promise<void> {
  let cause = '';
  for (let tries = 1; tries <= TRIES; tries++) {
    if (tries > 1) await sleep(PAUSE_MS, undefined, { signal: cancelled });
    try {
      const signal = AbortSignal.any([cancelled, AbortSignal.timeout(TIMEOUT_MS)]);
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: REQUEST,
        signal,
      });
      cause = `HTTP ${response.status}, with no block number`;
      if (replySchema.safeParse(await response.json().catch(() => undefined)).success) return;
    } catch (error) {
      cancelled.throwIfAborted();
      cause = messageOf((error as Error).cause ?? error);
    }
  }
  throw infrastructure(
    `The JSON-RPC relay at ${url} does not answer (${cause}), so a failed check may not be the app's fault.`,
    'Continue the run once it is back.',
  );
}
