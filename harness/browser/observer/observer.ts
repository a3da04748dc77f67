import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page, Request, Response } from '@playwright/test';
import { PageErrors, type ErrorRules } from './errors.js';
import { Navigation } from './navigation.js';
import { TRACKER } from './pending-work.js';
import { frameOf, isFetch, Traffic } from './traffic.js';

/** Marks an answer that the harness gave in the server's place. */
export const DROPPED_HEADER = 'x-harness-dropped';
const MAX_FAILED_REQUESTS = 50;
const BODY_TIMEOUT_MS = 2000;

/** What happens in some browser contexts. Routes, logins, the judge, replays and the user's tests all watch by this. */
export class Observer {
  readonly contexts = new Set<BrowserContext>();
  errors: PageErrors;
  traffic = new Traffic();
  /** Each answered request and dialog, as `POST /notes 201` or `confirm: Sure?`. */
  events: string[] = [];
  /** A body is read at once, since the browser drops it with its page. */
  failedRequests: { request: Request; response?: Response; body?: Promise<string> }[] = [];
  /** The addresses of scripts' requests whose latest answer was a 401. */
  readonly unauthorized = new Set<string>();
  /** The page that navigated last. */
  lastPage: Page | undefined;
  #navigations = new WeakMap<Page, Navigation>();

  constructor(rules: ErrorRules = {}) {
    this.errors = new PageErrors(rules);
  }

  /** Forgets all that it has seen. */
  reset(rules: ErrorRules): void {
    this.errors = new PageErrors(rules);
    this.traffic = new Traffic();
    this.unauthorized.clear();
    [this.events, this.failedRequests, this.#navigations] = [[], [], new WeakMap()];
  }

  navigationOf(page: Page): Navigation {
    if (!this.#navigations.has(page)) this.#navigations.set(page, new Navigation());
    return this.#navigations.get(page)!;
  }

  /** Also tracks what the pages have pending, which settling needs. A page that this is too late for is never still. */
  async track(context: BrowserContext): Promise<void> {
    this.watch(context);
    await context.addInitScript(TRACKER).catch(() => {});
  }

  /** Only listens, and puts nothing into the pages. */
  watch(context: BrowserContext): void {
    this.contexts.add(context);
    context
      .on('close', () => this.contexts.delete(context))
      .on('pageclose', (page) => this.#endRequestsOf(page))
      .on('request', (request) => this.#onRequest(request))
      .on('response', (response) => this.#onResponse(response))
      .on('requestfinished', (request) => this.traffic.onEnd(request))
      .on('requestfailed', (request) => this.#onFailure(request))
      .on('framenavigated', (frame) => frame.parentFrame() ?? this.navigationOf(frame.page()).arriveAt(frame.url()))
      .on('download', (download) => (this.navigationOf(download.page()).download ??= download))
      .on('dialogclosed', (dialog) => this.events.push(`${dialog.type()}: ${dialog.message()}`))
      .on('weberror', (event) => this.errors.onException(event))
      .on('console', (message) => this.errors.onConsole(message));
  }

  #onRequest(request: Request): void {
    this.traffic.onRequest(request);
    this.errors.onRequest(request);
    const frame = frameOf(request);
    if (!request.isNavigationRequest() || !frame || frame.parentFrame()) return;
    this.lastPage = frame.page();
    const navigation = this.navigationOf(frame.page());
    navigation.request = request;
    navigation.arriveAt(request.url());
  }

  #onResponse(response: Response): void {
    const [request, status] = [response.request(), response.status()];
    const { pathname, search } = new URL(response.url());
    this.traffic.onResponse(response);
    if (!response.headers()[DROPPED_HEADER]) this.events.push(`${request.method()} ${pathname}${search} ${status}`);
    if (status >= 400) this.#noteFailed(request, response);
    if (status === 401 && isFetch(request) && !this.errors.ignores(request.url())) this.unauthorized.add(request.url());
    else this.unauthorized.delete(request.url());
    const page = frameOf(request)?.page();
    if (!page) return;
    this.navigationOf(page).onResponse(response);
    if (this.navigationOf(page).document === response) this.#endRequestsOf(page, request);
  }

  #onFailure(request: Request): void {
    this.traffic.onEnd(request);
    // A page drops its requests when it is left, and a reply with no body is reported twice.
    if (!/ERR_(ABORTED|HTTP_RESPONSE_CODE)/.test(request.failure()?.errorText ?? '')) this.#noteFailed(request);
  }

  #noteFailed(request: Request, response?: Response): void {
    if (this.errors.ignores(request.url()) || this.failedRequests.length >= MAX_FAILED_REQUESTS) return;
    const body =
      response && Promise.race([response.text().catch(() => ''), sleep(BODY_TIMEOUT_MS, '', { ref: false })]);
    this.failedRequests.push({ request, response, body });
  }

  /** The requests of a document that has gone may never be reported as ended. */
  #endRequestsOf(page: Page, except?: Request): void {
    for (const request of this.traffic.open)
      if (request !== except && frameOf(request)?.page() === page) this.traffic.onEnd(request);
  }
}
