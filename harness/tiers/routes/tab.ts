import type { Browser, BrowserContext, CDPSession, Page, Response, ViewportSize } from '@playwright/test';
import type { Wallet } from '../chain/exposure.js';
import { DESKTOP } from './checks.js';
import { trackTimers } from './in-page.js';

/** An address on the app's origin that the browser answers by itself. */
const BLANK_PATH = '/__harness-blank';
const BLANK_PAGE = Buffer.from('<link rel="icon" href="data:,">').toString('base64');
const LEAVE_MS = 3000;
const ASSETS = ['script', 'stylesheet', 'font', 'image'];

/**
 * A page in a browser context of its own. A new one costs five times as much as a route, so it is emptied between
 * routes, and given up if a route left something that cannot be emptied.
 */
export class Tab {
  #origin: string | undefined;
  #isSpoilt = false;
  #hasCachedData = false;

  static async open(browser: Browser): Promise<Tab> {
    const context = await browser.newContext({ ignoreHTTPSErrors: true, viewport: DESKTOP });
    await context.addInitScript(trackTimers);
    const page = await context.newPage();
    return new Tab(context, page, await context.newCDPSession(page));
  }

  private constructor(
    readonly context: BrowserContext,
    readonly page: Page,
    private readonly devtools: CDPSession,
  ) {
    const spoil = (): void => this.spoil();
    context.on('page', spoil).on('serviceworker', spoil);
    page.on('crash', spoil);
    page.on('request', (request) => {
      if (request.isNavigationRequest() && !request.url().startsWith(`${this.#origin}/`)) spoil();
    });
    page.on('response', (response) => void (this.#hasCachedData ||= isCachedData(response)));
    const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
    devtools.on('Fetch.requestPaused', ({ requestId }) => {
      devtools
        .send('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: BLANK_PAGE })
        .catch(spoil);
    });
  }

  /** A route that shows no document, such as a download, leaves the tab where it was. */
  get url(): string {
    return this.page.url() === this.#origin + BLANK_PATH ? 'about:blank' : this.page.url();
  }

  responds(): Promise<boolean> {
    return this.page.evaluate(() => true).catch(() => false);
  }

  /** It will not be used for another visit. */
  spoil(): void {
    this.#isSpoilt = true;
  }

  async resize(viewport: ViewportSize): Promise<void> {
    if (this.page.viewportSize()?.width !== viewport.width) await this.page.setViewportSize(viewport);
  }

  /**
   * Waits until the document is parsed, and throws if it is not. `page.goto` will not do: if its context is closed
   * while it is being traced, Playwright throws where nothing can catch it.
   */
  async navigate(url: string, timeout: number): Promise<void> {
    const started = this.devtools.send('Page.navigate', { url: new URL(url).href }).then(({ errorText }) => {
      if (errorText) throw new Error(`${errorText} at ${url}`);
    });
    await Promise.all([this.page.waitForEvent('domcontentloaded', { timeout }), started]);
  }

  /** While a navigation waits for its answer, the page cannot be read. */
  async stopLoading(): Promise<void> {
    this.spoil();
    // The browser's own error page refuses.
    await this.devtools.send('Page.stopLoading').catch(() => {});
  }

  /** Calls a function in the page. Unlike Playwright's own, it adds no snapshot to the trace, and so is cheap to repeat. */
  call<Args extends unknown[], Result>(work: (...args: Args) => Result, ...args: Args): Promise<Awaited<Result>> {
    return this.#evaluate(`(${work.toString()})(...${JSON.stringify(args)})`) as Promise<Awaited<Result>>;
  }

  /** Runs a script that sees the page's elements, but shares no object with the app's code. */
  async evaluateApart(expression: string): Promise<unknown> {
    const { frameTree } = await this.devtools.send('Page.getFrameTree');
    const world = await this.devtools.send('Page.createIsolatedWorld', { frameId: frameTree.frame.id });
    return this.#evaluate(expression, world.executionContextId);
  }

  /** Makes the next visit to `url` a first visit, and says whether that could be done. */
  async empty(url: string, wallet: Wallet | undefined): Promise<boolean> {
    const isUsed = this.#origin !== undefined;
    const { origin } = new URL(url);
    this.#origin = origin;
    if (!isUsed && !wallet) return !this.#isSpoilt;
    try {
      // A page can still write as it is left, so it is left first.
      if (!this.#isSpoilt) await this.#showBlank(origin);
      if (this.#isSpoilt) return false;
      const mustForgetResponses = this.#hasCachedData || (await this.context.cookies()).length > 0;
      this.#hasCachedData = false;
      await Promise.all([
        this.devtools.send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' }),
        this.devtools.send('Page.resetNavigationHistory'),
        this.context.clearCookies(),
        mustForgetResponses && this.devtools.send('Network.clearBrowserCache'),
      ]);
      await this.call(resetWindow, wallet?.origins[0]?.localStorage ?? []);
      return !this.#isSpoilt;
    } catch {
      return false;
    }
  }

  async close(): Promise<void> {
    await this.context.close().catch(() => {});
  }

  async #evaluate(expression: string, contextId?: number): Promise<unknown> {
    const request = { expression, contextId, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await this.devtools.send('Runtime.evaluate', request);
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  async #showBlank(origin: string): Promise<void> {
    await this.devtools.send('Fetch.enable', { patterns: [{ urlPattern: origin + BLANK_PATH }] });
    await this.page.goto(origin + BLANK_PATH, { timeout: LEAVE_MS });
    await this.devtools.send('Fetch.disable');
  }
}

/** Whether the browser may give this answer again without asking. The app's code and pictures are worth that risk. */
function isCachedData(response: Response): boolean {
  if (ASSETS.includes(response.request().resourceType())) return false;
  const { 'cache-control': control = '', expires, 'last-modified': modified } = response.headers();
  if (/no-store|no-cache/i.test(control)) return false;
  return Boolean(control || expires || modified) || [300, 301, 308, 410].includes(response.status());
}

/** Runs in the page. */
function resetWindow(items: { name: string; value: string }[]): void {
  window.name = '';
  sessionStorage.clear();
  localStorage.clear();
  for (const { name, value } of items) localStorage.setItem(name, value);
}
