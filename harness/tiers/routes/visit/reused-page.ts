import type { Browser, CDPSession, Page, Response } from '@playwright/test';
import { Observer } from '../../../browser/observer/observer.js';

/** An address on the app's origin that the browser answers by itself. */
const BLANK_PATH = '/__harness-blank';
const BLANK_RESPONSE = {
  responseCode: 200,
  responseHeaders: [{ name: 'content-type', value: 'text/html' }],
  body: btoa('<link rel="icon" href="data:,"><script>name = ""; sessionStorage.clear()</script>'),
};
const ASSETS = ['script', 'stylesheet', 'font', 'image'];

/**
 * A worker's one page. A new context costs as much as five visits, so this one is cleared after each. Playwright's own
 * `reuseContext` would keep `window.name` and the history, and drop the cached scripts.
 */
export class ReusedPage {
  page!: Page;
  devtools!: CDPSession;
  /** Whether it holds something that cannot be cleared. */
  mustReplace = false;
  /** Whether the present visit wants a trace. */
  isTraced = false;
  readonly observer = new Observer();
  #hasCachedData = false;
  #isTracing = false;
  #pass: string | undefined;

  constructor(private readonly browser: Browser) {}

  /** Does nothing if the page is still open. */
  async open(): Promise<void> {
    if (this.page?.isClosed() === false) return;
    const context = await this.browser.newContext({ ignoreHTTPSErrors: true });
    await this.observer.track(context);
    this.page = await context.newPage();
    const devtools = (this.devtools = await context.newCDPSession(this.page));
    this.mustReplace = this.#hasCachedData = this.#isTracing = false;
    const replace = (): void => void (this.mustReplace = true);
    const origins = new Set<string>();
    this.page.on('crash', () => void context.close().catch(() => {}));
    context.on('page', replace).on('serviceworker', replace);
    context.on('response', (response) => void (this.#hasCachedData ||= isCachedData(response)));
    context.on('request', (request) => {
      if (request.isNavigationRequest() && origins.add(new URL(request.url()).origin).size > 1) replace();
    });
    devtools.on('Fetch.requestPaused', ({ requestId }) => {
      devtools.send('Fetch.fulfillRequest', { requestId, ...BLANK_RESPONSE }).catch(replace);
    });
  }

  /** Only a new context is sure to hold none of the scripts of another tree. */
  async turnTo(pass: string | undefined): Promise<void> {
    if (this.#pass !== undefined && this.#pass !== pass) await this.page.context().close();
    this.#pass = pass;
    await this.open();
  }

  /** A trace holds the page and its requests, and none of the harness's code. */
  async startTrace(): Promise<void> {
    if (!this.isTraced || this.#isTracing) return;
    await this.page.context().tracing.start({ snapshots: true });
    this.#isTracing = true;
  }

  async saveTrace(path: string): Promise<void> {
    // An action is what puts a snapshot of the settled page into the trace.
    await this.page.locator('body').isVisible();
    this.#isTracing = false;
    await this.page.context().tracing.stop({ path });
  }

  /** Unlike `page.evaluate`, it adds no snapshot to the trace, and so is cheap to repeat. */
  async evaluate<Result>(code: string | (() => Result), contextId?: number): Promise<Awaited<Result>> {
    const expression = typeof code === 'string' ? code : `(${code.toString()})()`;
    const request = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.devtools.send('Runtime.evaluate', request);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  /** Makes the next visit a first visit, by clearing the context or else by closing it. */
  async clear(origin: string): Promise<void> {
    if (!this.mustReplace) await this.#clearStorage(origin).catch(() => (this.mustReplace = true));
    if (this.mustReplace) await this.page.context().close();
  }

  async #clearStorage(origin: string): Promise<void> {
    const { page, devtools } = this;
    if (this.#isTracing) await page.context().tracing.stop();
    this.#isTracing = false;
    // A page can still write as it is left, so it is left first.
    await devtools.send('Fetch.enable', { patterns: [{ urlPattern: origin + BLANK_PATH }] });
    await page.goto(origin + BLANK_PATH, { timeout: 3000 });
    const clearsCache = this.#hasCachedData || (await page.context().cookies()).length > 0;
    this.#hasCachedData = false;
    await Promise.all([
      devtools.send('Fetch.disable'),
      devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
      devtools.send('Page.resetNavigationHistory'),
      devtools.send('Network.clearBrowserCookies'),
      clearsCache && devtools.send('Network.clearBrowserCache'),
    ]);
  }
}

/** Whether the browser may give this answer again without asking. The app's code and pictures are worth that risk. */
function isCachedData(response: Response): boolean {
  if (ASSETS.includes(response.request().resourceType())) return false;
  const { 'cache-control': control = '', expires, 'last-modified': modified } = response.headers();
  if (/no-store|no-cache/i.test(control)) return false;
  return Boolean(control || expires || modified) || [300, 301, 308, 410].includes(response.status());
}
