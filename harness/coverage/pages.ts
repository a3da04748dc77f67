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
  const counters: Promise<Counter | undefined>[] = [];
  const start = (page: Page): number => counters.push(startCounting(page, url).catch(() => undefined));
  context.on('page', start).pages().forEach(start);
  await Promise.all(counters);
  return async () => {
    context.off('page', start);
    for (const stop of await Promise.all(counters)) {
      const ran = (await stop?.().catch(() => [])) ?? [];
      saveScripts(coverage, await Promise.all(ran.map((script) => withMap(script, context, url))));
    }
  };
}

type Counter = () => Promise<RanScript[]>;

/** Playwright's own `page.coverage` fetches the source of every package too, which doubles the time of a visit. */
async function startCounting(page: Page, app: string): Promise<Counter> {
  const devtools = await page.context().newCDPSession(page);
  const sources = new Map<string, Promise<string | undefined>>();
  devtools.on('Debugger.scriptParsed', ({ scriptId, url }) => {
    if (!url || NOT_THE_PROJECTS.test(url) || isForeign(url, app)) return;
    const reply = devtools.send('Debugger.getScriptSource', { scriptId }).catch(() => undefined);
    sources.set(
      scriptId,
      reply.then((each) => each?.scriptSource),
    );
  });
  await Promise.all([
    devtools.send('Profiler.enable'),
    devtools.send('Profiler.startPreciseCoverage', { callCount: true, detailed: true }),
    devtools.send('Debugger.enable'),
    devtools.send('Debugger.setSkipAllPauses', { skip: true }),
  ]);
  // A navigation to another process forgets that pauses are skipped.
  devtools.on('Debugger.paused', () => void devtools.send('Debugger.resume').catch(() => {}));
  return async () => {
    const { result } = await devtools.send('Profiler.takePreciseCoverage');
    const own = result.filter(({ scriptId }) => sources.has(scriptId));
    const ran = await Promise.all(
      own.map(async (script) => ({ ...script, source: await sources.get(script.scriptId) })),
    );
    await devtools.detach();
    return ran;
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
