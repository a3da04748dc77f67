import type { Page, Request, Response } from '@playwright/test';
import { isOnApp, shortAddress } from '../../browser/addresses.js';
import { isFetch } from '../../browser/observer/traffic.js';
import { CSRF_NAME, csrfTokenIn, csrfTokenOfPage, type CsrfToken } from './csrf.js';

const CREDENTIAL_HEADER = /^(authorization|x-(auth|access|session)-token)$/;

/** How a user's own page talks to the app. Requests do as it does. */
export interface Habits {
  /** The page on which the login ended. */
  home?: string;
  /** Sent with every request, such as a bearer token. */
  credentials: Record<string, string>;
  /** Sent with a script's write. */
  writeHeaders: Record<string, string>;
  csrfToken?: CsrfToken;
  /** The path from which a script got that token. */
  csrfSource?: string;
}

export function noHabits(): Habits {
  return { credentials: {}, writeHeaders: {} };
}

/** Watches a page while it logs in. The function that it gives says what was seen. */
export function watchHabits(page: Page, appUrl: string): () => Promise<Habits> {
  const habits = noHabits();
  const onRequest = (request: Request): void => {
    for (const [name, value] of Object.entries(request.headers())) {
      // "Basic" is the password itself, which some forms send once.
      if (CREDENTIAL_HEADER.test(name) && !/^basic /i.test(value)) habits.credentials[name] = value;
      if (CSRF_NAME.test(name) || name === 'x-requested-with') habits.writeHeaders[name] = value;
    }
  };
  let lastToken: CsrfToken | undefined;
  const onResponse = async (response: Response): Promise<void> => {
    const [url, headers] = [response.url(), response.headers()];
    const body = headers['content-type']?.includes('json') ? await response.text().catch(() => '') : '';
    const token = await csrfTokenIn({ url, headers, body });
    lastToken = token ?? lastToken;
    if (response.request().method() === 'GET' && (token || CSRF_NAME.test(url)))
      habits.csrfSource = shortAddress(url, appUrl);
  };
  const isOfScript = (request: Request): boolean => isFetch(request) && isOnApp(request.url(), appUrl);
  page.on('request', (request) => {
    if (isOfScript(request)) onRequest(request);
    // A login usually changes the token, and the next page has the new one.
    else if (request.isNavigationRequest()) lastToken = undefined;
  });
  page.on('response', (response) => isOfScript(response.request()) && onResponse(response));

  return async () => {
    if (!isOnApp(page.url(), appUrl)) return habits;
    const csrfToken = lastToken ?? (await csrfTokenOfPage(await page.content().catch(() => '')));
    return { ...habits, csrfToken, home: shortAddress(page.url(), appUrl) };
  };
}
