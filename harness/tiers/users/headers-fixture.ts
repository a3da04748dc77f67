import type { APIRequestContext, BrowserContext, PlaywrightWorkerArgs } from '@playwright/test';
import { sendHeaders, type Session } from '../../browser/session.js';

const MAX_REDIRECTS = 20;

type Fixture = (fixtures: PlaywrightWorkerArgs, use: (value: undefined) => Promise<void>) => Promise<void>;
type Factory<Context> = { newContext(options?: { extraHTTPHeaders?: object }): Promise<Context> };

/**
 * Stands in the configuration for `extraHTTPHeaders`, which would send a user's token to every host. As with that
 * option, a test that states headers of its own gets those instead.
 */
export function headersOption(appUrl: string, headers: Session['headers']): Fixture {
  const { origin } = new URL(appUrl);
  const equip = (context: BrowserContext): void => {
    const ready = new Map<unknown, Promise<void>>();
    context.on('page', (page) =>
      ready.set(
        page,
        sendHeaders(page, origin, headers).catch(() => {}),
      ),
    );
    const newPage = context.newPage.bind(context);
    context.newPage = async () => {
      const page = await newPage();
      await ready.get(page);
      return page;
    };
    addToRequests(context.request, appUrl, headers);
  };
  return async ({ browser, playwright }, use) => {
    const undos = [
      onNewContext<BrowserContext>(browser as Factory<BrowserContext>, equip),
      onNewContext(playwright.request as Factory<APIRequestContext>, (client) =>
        addToRequests(client, appUrl, headers),
      ),
    ];
    await use(undefined);
    for (const undo of undos) undo();
  };
}

function onNewContext<Context>(factory: Factory<Context>, equip: (context: Context) => void): () => void {
  const { newContext } = factory;
  factory.newContext = async (options) => {
    const context = await newContext.call(factory, options && { ...options });
    if (!options?.extraHTTPHeaders) equip(context);
    return context;
  };
  return () => (factory.newContext = newContext);
}

/** Redirects are followed here, since Playwright would take the headers along. */
function addToRequests(client: APIRequestContext, appUrl: string, headers: Session['headers']): void {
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
