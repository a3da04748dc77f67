import type { BrowserContext, Page } from '@playwright/test';
import { saveScripts, type RanScript } from './records.js';
import { mapAddressIn } from './source-positions.js';

const NOT_THE_PROJECTS = /node_modules|\/@vite\/|\/@react-refresh/;

/** Counts what runs in a context's pages from now on, if the app has a folder for it. Call the result before they close. */
export async function coverPages(
  context: BrowserContext,
  { url, coverage }: { url: string; coverage?: string },
): Promise<() => Promise<void>> {
  if (!coverage) return async () => {};
  const start = (page: Page): Promise<void> =>
    page.coverage.startJSCoverage({ resetOnNavigation: false }).catch(() => {});
  context.on('page', start);
  await Promise.all(context.pages().map(start));
  return async () => {
    context.off('page', start);
    for (const page of context.pages()) {
      const ran = await page.coverage.stopJSCoverage().catch(() => []);
      const own = ran.filter((script) => !NOT_THE_PROJECTS.test(script.url) && !isForeign(script.url, url));
      saveScripts(coverage, await Promise.all(own.map((script) => withMap(script, context, url))));
    }
  };
}

function isForeign(address: string, app: string): boolean {
  return /^https?:/.test(address) && new URL(address).origin !== new URL(app).origin;
}

async function withMap(script: RanScript, context: BrowserContext, app: string): Promise<RanScript> {
  const named = mapAddressIn(script.source ?? '');
  const address = named && URL.canParse(named, script.url) ? new URL(named, script.url) : undefined;
  if (address?.origin !== new URL(app).origin) return script;
  const reply = await context.request.get(address.href, { maxRedirects: 0, timeout: 10_000 }).catch(() => undefined);
  return { ...script, map: reply?.ok() ? await reply.text() : undefined };
}
