import { setTimeout as sleep } from 'node:timers/promises';
import type { Download, Frame, Page, Request, Response } from '@playwright/test';

/** An event stream never ends, so only its first events are waited for. */
const STREAM_MS = 2000;
/** The same request made more often than this is polling, which never ends and is not waited for. */
const POLLING_AFTER = 3;

/** What a page does while it loads: its requests in flight and its documents. */
export class PageActivity {
  readonly inFlight = new Set<Request>();
  /** The response for the document now shown. */
  document: Response | undefined;
  /** The status of the first answer, which may be a redirect. */
  firstStatus: number | undefined;
  /** Each address that the page has been at or was sent to, in order. */
  readonly addresses: string[] = [];
  download: Download | undefined;
  /** The dev server rebuilt its dependencies under the page, so the errors of this visit are not the app's. */
  wasReloaded = false;
  #lastActivityAt = performance.now();
  /** Polls and streamed responses too. */
  readonly #open = new Set<Request>();
  readonly #seen = new Map<string, number>();
  readonly #documents = new Set<string>();

  constructor(private readonly page: Page) {
    page
      .on('framenavigated', (frame) => this.#onNavigated(frame))
      .on('download', (download) => (this.download ??= download))
      .on('request', (request) => this.#onRequest(request))
      .on('response', (response) => this.#onResponse(response))
      .on('requestfinished', (request) => this.#onRequestEnd(request))
      .on('requestfailed', (request) => this.#onRequestEnd(request));
  }

  /** Whether the server may still send something, or has asked for a refresh. */
  get awaitsServer(): boolean {
    return this.#open.size > 0 || this.document?.headers().refresh !== undefined;
  }

  /** For how long no request has been in flight. */
  get quietMs(): number {
    return this.inFlight.size > 0 ? 0 : performance.now() - this.#lastActivityAt;
  }

  /** Waits until no request has been in flight for `ms`, or for about `limitMs` at most. */
  async waitForQuiet(ms: number, limitMs: number): Promise<void> {
    const deadline = performance.now() + limitMs;
    while (this.quietMs < ms && performance.now() < deadline) await sleep(Math.ceil(ms - this.quietMs));
  }

  stop(): void {
    for (const event of ['framenavigated', 'download', 'request', 'response', 'requestfinished', 'requestfailed'])
      this.page.removeAllListeners(event);
  }

  #onNavigated(frame: Frame): void {
    if (frame === this.page.mainFrame()) this.#arriveAt(frame.url());
  }

  #arriveAt(url: string): void {
    if (/^https?:/.test(url) && url !== this.addresses.at(-1)) this.addresses.push(url);
  }

  #onRequest(request: Request): void {
    if (request.isNavigationRequest() && request.frame() === this.page.mainFrame()) this.#arriveAt(request.url());
    const key = `${request.method()} ${request.url()} ${request.postData()}`;
    const times = (this.#seen.get(key) ?? 0) + 1;
    this.#seen.set(key, times);
    if (request.resourceType() !== 'eventsource') this.#open.add(request);
    if (times > POLLING_AFTER || ['eventsource', 'media'].includes(request.resourceType())) return;
    this.inFlight.add(request);
    this.#lastActivityAt = performance.now();
  }

  #onResponse(response: Response): void {
    const request = response.request();
    if (response.headers()['content-type']?.startsWith('text/event-stream'))
      setTimeout(() => this.#stopWaitingFor(request), STREAM_MS).unref();
    // Vite's answer for a dependency that it has since optimised again.
    if (response.status() === 504 && request.resourceType() === 'script') this.wasReloaded = true;
    const isRedirect = response.status() >= 300 && response.status() < 400 && response.status() !== 304;
    if (!request.isNavigationRequest() || request.frame() !== this.page.mainFrame()) return;
    this.firstStatus ??= response.status();
    if (isRedirect) return;
    this.wasReloaded ||= this.#documents.has(response.url());
    this.#documents.add(response.url());
    this.document = response;
    // The previous document's requests may never be reported as ended.
    for (const requests of [this.inFlight, this.#open])
      for (const earlier of requests) if (earlier !== request) requests.delete(earlier);
  }

  #onRequestEnd(request: Request): void {
    this.#open.delete(request);
    this.#stopWaitingFor(request);
  }

  #stopWaitingFor(request: Request): void {
    if (this.inFlight.delete(request)) this.#lastActivityAt = performance.now();
  }
}
