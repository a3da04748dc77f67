import type { Observer } from '../../browser/observer/observer.js';
import { isFetch } from '../../browser/observer/traffic.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { isLoopback } from '../../system/loopback.js';

const MAX_START_MS = 30_000;
const DEFAULT_WAIT_MS = 2000;
export const RETRY_MS = 1000;

/** Until when, from now that its port answers, another part of the app may still be starting. */
export function startingUntil({ server }: Smoke): number {
  return Date.now() + (server.external ? 0 : Math.min(server.timeoutMs, MAX_START_MS));
}

/** The page's own documents and data that it did not get. */
function ownFailures({ failedRequests }: Observer): Observer['failedRequests'] {
  return failedRequests.filter(
    ({ request }) => (isFetch(request) || request.isNavigationRequest()) && isLoopback(new URL(request.url()).hostname),
  );
}

/** Whether the page asked an API that does not listen yet, by itself or through the proxy of its dev server. */
export function lacksApi(observer: Observer, appUrl: string): boolean {
  return ownFailures(observer).some(({ request, response }) => {
    if (response) return response.status() === 502;
    const isElsewhere = new URL(request.url()).port !== new URL(appUrl).port;
    return isElsewhere && /ERR_CONNECTION_REFUSED/.test(request.failure()?.errorText ?? '');
  });
}

/** Whether it got what a server that is starting may answer. Vite's proxy gives a 500 with no body. */
export async function seemsToStart(observer: Observer): Promise<boolean> {
  for (const { response, body } of ownFailures(observer)) {
    const status = response?.status();
    if (status === 503 || status === 504 || (status === 500 && (await body) === '')) return true;
  }
  return false;
}

/** For how long the server has asked the page to wait, if it has. */
export function askedWaitMs(observer: Observer): number | undefined {
  const responses = ownFailures(observer).flatMap(({ response }) => response ?? []);
  const asking = responses.findLast((each) => each.status() === 429 || each.headers()['retry-after']);
  if (!asking) return undefined;
  const when = asking.headers()['retry-after'] ?? '';
  const waitMs = /^[\d.]+$/.test(when) ? 1000 * Number(when) : Date.parse(when) - Date.now();
  return Number.isNaN(waitMs) ? DEFAULT_WAIT_MS : Math.max(waitMs, RETRY_MS);
}
