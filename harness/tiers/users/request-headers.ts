import type { APIRequestContext } from '@playwright/test';
import type { Session } from '../../browser/session.js';

const MAX_REDIRECTS = 20;

/** Adds a user's headers to a client's requests to the app. Playwright would take them along a redirect, so those are followed here. */
export function addToRequests(client: APIRequestContext, appUrl: string, headers: Session['headers']): void {
  if (Object.keys(headers).length === 0) return;
  const fetch = client.fetch.bind(client);
  client.fetch = async (target, options = {}) => {
    const url = new URL(typeof target === 'string' ? target : target.url(), appUrl);
    if (url.origin !== new URL(appUrl).origin) return fetch(target, options);
    const stated = options.headers ?? (typeof target === 'string' ? {} : target.headers());
    const isStated = (name: string): boolean =>
      Object.keys(stated).some((own) => own.toLowerCase() === name.toLowerCase());
    const added = Object.fromEntries(Object.entries(headers).filter(([name]) => !isStated(name)));
    const response = await fetch(target, { ...options, headers: { ...added, ...stated }, maxRedirects: 0 });
    const { location } = response.headers();
    const { maxRedirects = MAX_REDIRECTS, timeout, failOnStatusCode } = options;
    const status = response.status();
    if (!location || ![301, 302, 303, 307, 308].includes(status) || maxRedirects === 0) return response;
    const repeated =
      status >= 307 ? { ...options, params: undefined } : { headers: options.headers, timeout, failOnStatusCode };
    return client.fetch(new URL(location, response.url()).href, { ...repeated, maxRedirects: maxRedirects - 1 });
  };
}
