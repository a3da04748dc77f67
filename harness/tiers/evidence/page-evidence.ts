import type { BrowserContext, Page, Request, Response } from '@playwright/test';
import { BROWSER_ERRORS, type Diagnostics } from '../../model/check.js';

export const PAGE_SNAPSHOT = 'The page, as its accessibility tree';
const MAX_ENTRIES = 10;
/** Far more than is shown, since a secret is masked later, and only if it is whole. */
const MAX_READ = 8000;
const READ_TIMEOUT_MS = 2000;

/** Notes what goes wrong in browser contexts, for the evidence of a check that fails. */
export class PageEvidence {
  #addresses = new Map<Page, string[]>();
  #failedRequests: Promise<string>[] = [];
  #errors: string[] = [];
  #lastPage: Page | undefined;

  watch(context: BrowserContext): void {
    context
      .on('request', (request) => this.#onRequest(request))
      .on(
        'response',
        (response) => response.status() >= 400 && this.#fail(response.request(), () => answerOf(response)),
      )
      .on('requestfailed', (request) => {
        const { errorText = '' } = request.failure() ?? {};
        // A page drops its requests when it is left, and a reply with no body is reported twice.
        if (!/ERR_(ABORTED|HTTP_RESPONSE_CODE)/.test(errorText)) this.#fail(request, () => Promise.resolve(errorText));
      })
      .on('weberror', (event) => this.#errors.push(`Uncaught ${event.error().stack || event.error().message}`))
      .on('console', (message) => {
        if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
          this.#errors.push(`console.error: ${message.text()}`);
      });
  }

  clear(): void {
    [this.#addresses, this.#failedRequests, this.#errors] = [new Map(), [], []];
  }

  /** With no `page`, it is the one that navigated last. A page that has closed gives no snapshot. */
  async describe(page = this.#lastPage): Promise<Diagnostics> {
    const way = (page && this.#addresses.get(page)) ?? [];
    const snapshot = await page
      ?.locator('body')
      .ariaSnapshot({ timeout: READ_TIMEOUT_MS })
      .catch(() => '');
    const lines = (all: string[]): string => [...new Set(all)].slice(0, MAX_ENTRIES).join('\n');
    const found = {
      'The browser ended at': page && page.url() !== 'about:blank' && [...new Set([...way, page.url()])].join(' → '),
      'Failed requests': lines(await Promise.all(this.#failedRequests)),
      'Cookies that the browser holds, but does not send to that address': page && lines(await unsentCookies(page)),
      [BROWSER_ERRORS]: lines(this.#errors),
      [PAGE_SNAPSHOT]: snapshot,
    };
    return Object.fromEntries(Object.entries(found).filter((entry): entry is [string, string] => Boolean(entry[1])));
  }

  #onRequest(request: Request): void {
    if (!request.isNavigationRequest() || request.serviceWorker()) return;
    try {
      const frame = request.frame();
      if (frame.parentFrame()) return;
      const page = (this.#lastPage = frame.page());
      this.#addresses.set(page, [...((request.redirectedFrom() && this.#addresses.get(page)) ?? []), request.url()]);
    } catch {
      // The first request of a new tab has no frame yet.
    }
  }

  #fail(request: Request, answer: () => Promise<string>): void {
    if (request.url().endsWith('/favicon.ico') || this.#failedRequests.length >= 5 * MAX_ENTRIES) return;
    this.#failedRequests.push(answer().then((text) => `${request.method()} ${request.url()} → ${text}`));
  }
}

/** Never their values. A wrong `Path` or `Domain` looks like a login that was refused. */
async function unsentCookies(page: Page): Promise<string[]> {
  if (!page.url().startsWith('http')) return [];
  const describe = async (urls?: string): Promise<string[]> => {
    const cookies = await page
      .context()
      .cookies(urls)
      .catch(() => []);
    return cookies.map(
      ({ name, domain, path, secure }) => `${name}; Domain=${domain}; Path=${path}${secure ? '; Secure' : ''}`,
    );
  };
  const sent = await describe(page.url());
  return (await describe()).filter((cookie) => !sent.includes(cookie));
}

async function answerOf(response: Response): Promise<string> {
  const late = new Promise<string>((resolve) => setTimeout(resolve, READ_TIMEOUT_MS, '').unref());
  let body = await Promise.race([response.text().catch(() => ''), late]);
  if (response.headers()['content-type']?.includes('html'))
    body = body.slice(0, 20 * MAX_READ).replace(/<(script|style)\b[^]*?(<\/\1>|$)|<[^<>]*>/gi, ' ');
  return `${response.status()} ${body.replace(/\s+/g, ' ').trim().slice(0, MAX_READ)}`.trim();
}
