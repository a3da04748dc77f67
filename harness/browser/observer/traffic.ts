import type { Frame, Request, Response } from '@playwright/test';

/** An event stream never ends, so only its first events are waited for. */
const STREAM_MS = 2000;
/** The same request made more often than this within a step is polling, which never ends. */
const POLLING_AFTER = 3;

/** The requests of the observed pages. */
export class Traffic {
  /** Those that are waited for. */
  readonly inFlight = new Set<Request>();
  /** Polls, streams and overdue requests too. */
  readonly open = new Set<Request>();
  /** How many may have changed data. */
  writes = 0;
  /** When a step, or a request that is waited for, last ended. */
  activeAt = performance.now();
  readonly #repeats = new Map<string, number>();

  get quietMs(): number {
    return this.inFlight.size > 0 ? 0 : performance.now() - this.activeAt;
  }

  noteStep(): void {
    this.#repeats.clear();
    this.activeAt = performance.now();
  }

  onRequest(request: Request): void {
    if (isWrite(request)) this.writes++;
    // The page's own tracker follows it.
    if (request.resourceType() === 'eventsource') return;
    const key = `${request.method()} ${request.url()} ${request.postData()}`;
    const times = (this.#repeats.get(key) ?? 0) + 1;
    this.#repeats.set(key, times);
    this.open.add(request);
    if (times <= POLLING_AFTER && request.resourceType() !== 'media') this.inFlight.add(request);
  }

  onResponse(response: Response): void {
    const request = response.request();
    if (response.headers()['content-type']?.startsWith('text/event-stream'))
      setTimeout(() => this.#stopWaitingFor(request), STREAM_MS).unref();
  }

  onEnd(request: Request): void {
    this.open.delete(request);
    this.#stopWaitingFor(request);
  }

  #stopWaitingFor(request: Request): void {
    if (this.inFlight.delete(request)) this.activeAt = performance.now();
  }
}

export function isWrite(request: Request): boolean {
  return !['GET', 'HEAD', 'OPTIONS'].includes(request.method());
}

export function isFetch(request: Request): boolean {
  return ['fetch', 'xhr'].includes(request.resourceType());
}

/** A service worker's request has none, and nor has the first of a new tab. */
export function frameOf(request: Request): Frame | undefined {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}
