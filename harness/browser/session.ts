import { unescape } from 'node:querystring';
import type { BrowserContext, Page } from '@playwright/test';
import { secretsOf } from '../system/secret-variables.js';

export type StorageState = Awaited<ReturnType<BrowserContext['storageState']>>;

type Entry = { name: string; value: string };

export interface BrowserState {
  storageState: StorageState;
  /** That of the app's origin. Absent if the page was elsewhere. */
  sessionStorage?: Entry[];
}

/** What a browser or an HTTP client needs in order to act as a user. */
export interface Session extends BrowserState {
  headers: Record<string, string>;
}

/** A cookie that is shorter, or has no digit, is a setting such as a language or a theme. */
const TOKEN = /^(?=.*\d).{12,}$/;
const JWT = /\beyJ[\w-]+\.[\w-]+\.[\w-]+/g;

/** Whatever in a session lets its holder act as the user. */
export function credentialsOf({ storageState: { cookies, origins }, sessionStorage = [], headers }: Session): string[] {
  const stored = [...origins.flatMap(({ localStorage }) => localStorage), ...sessionStorage];
  const entries = [...stored.map(({ name, value }) => [name, value] as const), ...Object.entries(headers)];
  const named = entries.flatMap(([name, value]) => [...secretsOf(name, value), ...(value.match(JWT) ?? [])]);
  // Firebase keeps its tokens in IndexedDB.
  const inDatabases = JSON.stringify(origins.map((each) => Reflect.get(each, 'indexedDB'))).match(JWT) ?? [];
  return [...cookies.flatMap(({ value }) => [value, unescape(value)]), ...named, ...inDatabases].filter((value) =>
    TOKEN.test(value),
  );
}

export async function readState(page: Page, appUrl: string): Promise<BrowserState> {
  const isThere = page.url().startsWith(`${new URL(appUrl).origin}/`);
  return {
    storageState: await page.context().storageState({ indexedDB: true }),
    sessionStorage: isThere ? await page.sessionStorage.items() : undefined,
  };
}

/** The entries of `before` with their values in `after`, or nothing if one of them is gone. */
export function renewed(before: BrowserState, after: BrowserState): BrowserState | undefined {
  let isWhole = true;
  const update = <Item extends Entry & { domain?: string; path?: string }>(old: Item[], now: Item[] = []): Item[] =>
    old.map((item) => {
      const found = now.find(
        ({ name, domain, path }) => name === item.name && domain === item.domain && path === item.path,
      );
      isWhole &&= found !== undefined && (found.value !== '' || item.value === '');
      return found ?? item;
    });
  const origins = before.storageState.origins.map((old) => {
    const now = after.storageState.origins.find(({ origin }) => origin === old.origin);
    // IndexedDB is taken whole, and only if the login used it.
    const hasDatabases = Reflect.get(old, 'indexedDB')?.length > 0;
    return { ...old, ...(hasDatabases && now), localStorage: update(old.localStorage, now?.localStorage) };
  });
  const cookies = update(before.storageState.cookies, after.storageState.cookies);
  const sessionStorage = update(before.sessionStorage ?? [], after.sessionStorage ?? before.sessionStorage);
  return isWhole ? { storageState: { cookies, origins }, sessionStorage } : undefined;
}

/** Gives a new page what a context's `storageState` cannot. */
export async function actAs(page: Page, appUrl: string, { headers, sessionStorage = [] }: Session): Promise<void> {
  const { origin } = new URL(appUrl);
  await sendHeaders(page, origin, headers);
  if (sessionStorage.length === 0) return;
  const script = await page.addInitScript(
    ([wanted, entries]) => {
      if (location.origin !== wanted || window.sessionStorage.length > 0) return;
      for (const { name, value } of entries) window.sessionStorage.setItem(name, value);
    },
    [origin, sessionStorage] as const,
  );
  // Only the first page gets it, or logging out would not last.
  const onLoad = (): void => {
    if (!page.url().startsWith(`${origin}/`)) return;
    page.off('domcontentloaded', onLoad);
    script.dispose().catch(() => {});
  };
  page.on('domcontentloaded', onLoad);
}

export function mergeStates(...states: (StorageState | undefined)[]): StorageState {
  const origins = new Map<string, StorageState['origins'][number]>();
  for (const entry of states.flatMap((state) => state?.origins ?? [])) {
    const earlier = origins.get(entry.origin);
    const localStorage = [...(earlier?.localStorage ?? []), ...entry.localStorage];
    origins.set(entry.origin, { ...earlier, ...entry, localStorage });
  }
  return { cookies: states.flatMap((state) => state?.cookies ?? []), origins: [...origins.values()] };
}

/**
 * Adds headers to the page's requests to the app. Playwright's `extraHTTPHeaders` would send a token to every host, and
 * `route.continue` along every redirect.
 */
export async function sendHeaders(page: Page, origin: string, headers: Session['headers']): Promise<void> {
  if (Object.keys(headers).length === 0) return;
  const devtools = await page.context().newCDPSession(page);
  devtools.on('Fetch.requestPaused', ({ requestId, request }) => {
    const others = Object.entries(request.headers).filter(([name]) => !Object.hasOwn(headers, name.toLowerCase()));
    const all = [...others, ...Object.entries(headers)].map(([name, value]) => ({ name, value }));
    devtools.send('Fetch.continueRequest', { requestId, headers: all }).catch(() => {});
  });
  await devtools.send('Fetch.enable', { patterns: [{ urlPattern: `${origin}/*` }] });
}
