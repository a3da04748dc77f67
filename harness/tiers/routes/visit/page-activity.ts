import { setTimeout as sleep } from 'node:timers/promises';
import type { ConsoleMessage, Page, Request, Response } from '@playwright/test';
import { clip } from '../../../system/text.js';

const MAX_ERRORS = 20;
/** The same request made more often than this is polling, which never ends and is not waited for. */
const POLLING_AFTER = 3;

/** What a page does while it loads: its errors, its requests in flight and its documents. */
export class PageActivity {
  readonly exceptions = new Set<string>();
  readonly consoleErrors = new Set<string>();
  readonly inFlight = new Set<Request>();
  /** The response for the document now shown. */
  document: Response | undefined;
  /** The dev server rebuilt its dependencies under the page, so the errors of this visit are not the app's. */
  wasReloaded = false;
  #lastActivityAt = performance.now();
  readonly #seen = new Map<string, number>();
  readonly #documents = new Set<string>();

  constructor(private readonly page: Page) {
    page
      .on('pageerror', ({ message, stack }) =>
        keep(this.exceptions, `Uncaught ${stack?.includes(message) ? stack : message}`),
      )
      .on('console', (message) => this.#onConsole(message))
      .on('request', (request) => this.#onRequest(request))
      .on('response', (response) => this.#onResponse(response))
      .on('requestfinished', (request) => this.#onRequestEnd(request))
      .on('requestfailed', (request) => this.#onRequestEnd(request));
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
    for (const event of ['pageerror', 'console', 'request', 'response', 'requestfinished', 'requestfailed'])
      this.page.removeAllListeners(event);
  }

  #onConsole(message: ConsoleMessage): void {
    if (message.type() !== 'error' && message.type() !== 'assert') return;
    const { url, lineNumber } = message.location();
    // The browser asks for this by itself.
    if (url.endsWith('/favicon.ico')) return;
    keep(
      this.consoleErrors,
      `console.error: ${message.text()}${url ? `\n    at ${url}${lineNumber ? `:${lineNumber + 1}` : ''}` : ''}`,
    );
  }

  #onRequest(request: Request): void {
    const key = `${request.method()} ${request.url()} ${request.postData()}`;
    const times = (this.#seen.get(key) ?? 0) + 1;
    this.#seen.set(key, times);
    if (times > POLLING_AFTER || ['eventsource', 'media'].includes(request.resourceType())) return;
    this.inFlight.add(request);
    this.#lastActivityAt = performance.now();
  }

  #onResponse(response: Response): void {
    const request = response.request();
    if (response.headers()['content-type']?.startsWith('text/event-stream')) this.#onRequestEnd(request);
    // Vite's answer for a dependency that it has since optimised again.
    if (response.status() === 504 && request.resourceType() === 'script') this.wasReloaded = true;
    const isRedirect = response.status() >= 300 && response.status() < 400 && response.status() !== 304;
    if (isRedirect || !request.isNavigationRequest() || request.frame() !== this.page.mainFrame()) return;
    this.wasReloaded ||= this.#documents.has(response.url());
    this.#documents.add(response.url());
    this.document = response;
    // The previous document's requests may never be reported as ended.
    for (const earlier of this.inFlight) if (earlier !== request) this.inFlight.delete(earlier);
  }

  #onRequestEnd(request: Request): void {
    if (this.inFlight.delete(request)) this.#lastActivityAt = performance.now();
  }
}

function keep(errors: Set<string>, error: string): void {
  if (errors.size < MAX_ERRORS) errors.add(clip(error, 2000));
}
