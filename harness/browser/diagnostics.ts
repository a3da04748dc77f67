import type { Page, Request } from '@playwright/test';
import { BROWSER_ERRORS, FAILED_REQUESTS, type Diagnostics } from '../model/check.js';
import type { Observer } from './observer/observer.js';

export const PAGE_SNAPSHOT = 'The page, as its accessibility tree';
const MAX_ENTRIES = 10;
/** Far more than is shown, since a secret is masked later, and only if it is whole. */
const MAX_READ = 8000;
const READ_TIMEOUT_MS = 2000;

/** What an observer saw, for the evidence of a check that failed. A page that has closed gives no snapshot. */
export async function diagnose(observer: Observer, page = observer.lastPage): Promise<Diagnostics> {
  const { errors, failedRequests } = observer;
  const snapshot = await page
    ?.locator('body')
    .ariaSnapshot({ timeout: READ_TIMEOUT_MS })
    .catch(() => '');
  const way =
    page && page.url() !== 'about:blank' ? [...redirectsTo(observer.navigationOf(page).request), page.url()] : [];
  const logged = [...errors.consoleErrors].filter((error) => !error.includes('Failed to load resource'));
  const lines = (all: string[]): string => [...new Set(all)].slice(0, MAX_ENTRIES).join('\n');
  const found = {
    'The browser ended at': [...new Set(way)].join(' → '),
    [FAILED_REQUESTS]: lines(await Promise.all(failedRequests.map(describeFailure))),
    'Cookies that the browser holds, but does not send to that address': page && lines(await unsentCookies(page)),
    [BROWSER_ERRORS]: lines([...errors.exceptions, ...logged]),
    [PAGE_SNAPSHOT]: snapshot,
  };
  return Object.fromEntries(Object.entries(found).filter((entry): entry is [string, string] => Boolean(entry[1])));
}

function redirectsTo(request: Request | null | undefined): string[] {
  return request ? [...redirectsTo(request.redirectedFrom()), request.url()] : [];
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

async function describeFailure({ request, response, body }: Observer['failedRequests'][number]): Promise<string> {
  let text = (await body) ?? '';
  if (response?.headers()['content-type']?.includes('html'))
    text = text.slice(0, 20 * MAX_READ).replace(/<(script|style)\b[^]*?(<\/\1>|$)|<[^<>]*>/gi, ' ');
  const answer = `${response?.status() ?? request.failure()?.errorText} ${text.replace(/\s+/g, ' ').trim().slice(0, MAX_READ)}`;
  return `${request.method()} ${request.url()} → ${answer.trim()}`;
}
