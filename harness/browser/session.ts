import type { BrowserContext, Page } from '@playwright/test';
import { secretsOf } from '../system/secret-variables.js';

export type StorageState = Awaited<ReturnType<BrowserContext['storageState']>>;

/** What a browser or an HTTP client needs in order to act as a user. */
export interface Session {
  storageState: StorageState;
  headers: Record<string, string>;
}

/** A cookie that is shorter, or has no digit, is a setting such as a language or a theme. */
const TOKEN = /^(?=.*\d).{12,}$/;

/** Whatever in a session lets its holder act as the user. */
export function credentialsOf({ storageState: { cookies, origins }, headers }: Session): string[] {
  const stored = origins.flatMap(({ localStorage }) => localStorage.map(({ name, value }) => [name, value] as const));
  const named = [...stored, ...Object.entries(headers)].flatMap(([name, value]) => secretsOf(name, value));
  return [...cookies.map(({ value }) => value), ...named].filter((value) => TOKEN.test(value));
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
