import { runningMs } from '../../system/clock.js';
import { listeners } from '../../system/ports.js';

/** For how long a port that serves no page is passed over, since an API or a socket may open before the front end. */
const PATIENCE_MS = 15_000;
const REPLY_MS = 60_000;

/** Each call looks once for the port on which these processes serve the app. `offered` is the one that they got in PORT. */
export function portFinder(offered: number, pids: () => number[]): () => Promise<number | undefined> {
  let firstSeenAt: number | undefined;
  return async () => {
    const ports = [...new Set(listeners(pids()).flatMap(({ port, ours }) => (ours ? port : [])))];
    if (ports.length === 0) return undefined;
    firstSeenAt ??= runningMs();
    const likeliestFirst = ports.toSorted((a, b) => Number(b === offered) - Number(a === offered) || a - b);
    for (const port of likeliestFirst) if (await servesPage(port)) return port;
    return runningMs() - firstSeenAt > PATIENCE_MS ? likeliestFirst[0] : undefined;
  };
}

/** A page that is broken still shows where the app is. */
async function servesPage(port: number): Promise<boolean> {
  const request = {
    headers: { accept: 'text/html' },
    redirect: 'manual',
    signal: AbortSignal.timeout(REPLY_MS),
  } as const;
  const reply = await fetch(`http://localhost:${port}/`, request).catch(() => undefined);
  await reply?.body?.cancel();
  if (!reply || reply.status === 404) return false;
  return reply.headers.has('location') || /html/.test(reply.headers.get('content-type') ?? '');
}
