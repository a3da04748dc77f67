import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { urlOfPath } from '../../browser/addresses.js';
import type { Observer } from '../../browser/observer/observer.js';
import { settle, waitFor } from '../../browser/observer/settle.js';
import { readPageText, shows } from '../../browser/page-text.js';
import type { StorageState } from '../../browser/session.js';
import type { Login, LoginForm } from '../../spec/schemas/users.js';
import { duration } from '../../system/text.js';
import { fieldNamed } from './login-form.js';
import { loadLoginScript } from './login-script.js';

const SETTLE_MS = 2000;
const NO_SESSION =
  'The browser holds no new cookie, localStorage or IndexedDB entry. A session in sessionStorage cannot be passed on.';

interface LoginOptions {
  appUrl: string;
  /** It tracks the page. */
  observer: Observer;
  timeoutMs: number;
  /** Fills in the placeholders of a field's value. */
  fill(value: string): string;
}

/** Logs in on a blank page, and gives what the browser then holds. It throws the reason if that is no session. */
export async function logIn(page: Page, login: Login, options: LoginOptions): Promise<StorageState> {
  const { observer, timeoutMs } = options;
  page.setDefaultTimeout(timeoutMs);
  const whyNotYet = await ('script' in login
    ? runScript(page, login.script, timeoutMs)
    : submitForm(page, login, options));
  observer.traffic.noteStep();
  let reason: string | undefined;
  const isLoggedIn = async (): Promise<boolean> => {
    await settle(observer, { limitMs: SETTLE_MS, isBetweenSteps: true });
    reason = await whyNotYet().catch(() => 'The page cannot be read.');
    return reason === undefined;
  };
  if (!(await waitFor(observer, isLoggedIn, { limitMs: timeoutMs }))) throw new Error(reason);
  // A page may store more of its session a moment later.
  await settle(observer, { limitMs: SETTLE_MS });
  return stateOf(page);
}

type WhyNotLoggedIn = () => Promise<string | undefined>;

function stateOf(page: Page): Promise<StorageState> {
  return page.context().storageState({ indexedDB: true });
}

async function heldBy(page: Page): Promise<string> {
  const { cookies, origins } = await stateOf(page);
  return JSON.stringify([cookies.map(({ name, value }) => [name, value]), origins]);
}

async function runScript(page: Page, file: string, timeoutMs: number): Promise<WhyNotLoggedIn> {
  const [script, before] = [await loadLoginScript(file), await heldBy(page)];
  const limitMs = 4 * timeoutMs;
  const limit = sleep(limitMs, undefined, { ref: false }).then(() => {
    throw new Error(`The script did not end within ${duration(limitMs)}.`);
  });
  await Promise.race([script(page), limit]);
  return async () => ((await heldBy(page)) === before ? NO_SESSION : undefined);
}

async function submitForm(page: Page, form: LoginForm, options: LoginOptions): Promise<WhyNotLoggedIn> {
  const { appUrl, observer, timeoutMs, fill } = options;
  await page.goto(urlOfPath(appUrl, form.path));
  const status = (): number => observer.navigationOf(page).document?.status() ?? 0;
  if (status() >= 400) throw new Error(`${form.path} answered with status ${status()}.`);
  // What is typed before a page's scripts have run is often lost.
  await settle(observer, { limitMs: timeoutMs / 4 });

  let last: Locator | undefined;
  for (const [label, value] of Object.entries(form.fill)) {
    const field = (exact: boolean): Locator => fieldNamed(page, label, exact);
    last = await find(`field with the label or placeholder "${label}"`, options, field);
    await enter(last, fill(value));
  }
  const [before, formUrl] = [await heldBy(page), new URL(page.url())];
  let refusal: string | undefined;
  page.on('response', (response) => {
    const { pathname, origin } = new URL(response.url());
    if (origin === formUrl.origin && response.request().method() === 'POST')
      refusal = [401, 403].includes(response.status()) ? `POST ${pathname} answered ${response.status()}.` : undefined;
  });
  const { click: name } = form;
  if (name === undefined) await last!.press('Enter');
  else {
    const named = (role: 'button' | 'link') => (exact: boolean) => page.getByRole(role, { name, exact });
    // A tab or a menu above the form often has the name of its button.
    const inForm = (exact: boolean): Locator => page.locator('form').getByRole('button', { name, exact });
    const button = await find(`button named "${name}"`, options, inForm, named('button'), named('link'));
    await button.click();
    last ??= button;
  }
  const password = page.locator('input[type=password]').filter({ visible: true });
  const hadPassword = Object.keys(form.fill).some((label) => /pass/i.test(label));

  return async () => {
    if (refusal) return refusal;
    if (status() >= 400) return `The page answered with status ${status()}.`;
    if ((await last!.isVisible()) && (!hadPassword || (await password.count()) === 1))
      return 'The form is still shown.';
    if (form.shows && !shows(await readPageText(page), form.shows)) return `The page does not show "${form.shows}".`;
    if ((await heldBy(page)) !== before) return undefined;
    // Some servers mark the cookie that the form came with as logged in. Only the page can tell that from a refusal.
    if ((await stateOf(page)).cookies.length === 0) return NO_SESSION;
    return form.shows ? undefined : `${NO_SESSION} If the app keeps its cookie on logging in, give the login "shows".`;
  };
}

/** The first visible match, an exact one if there is any. */
async function find(
  what: string,
  { observer, timeoutMs }: LoginOptions,
  ...ways: ((exact: boolean) => Locator)[]
): Promise<Locator> {
  const candidates = [true, false].flatMap((exact) => ways.map((way) => way(exact).filter({ visible: true }).first()));
  let found: Locator | undefined;
  const isShown = async (): Promise<boolean> => {
    for (const candidate of candidates) if (!found && (await candidate.isVisible())) found = candidate;
    return found !== undefined;
  };
  if (await waitFor(observer, isShown, { limitMs: timeoutMs })) return found!;
  throw new Error(`The page has no ${what}.`);
}

async function enter(field: Locator, value: string): Promise<void> {
  const type = await field.evaluate((element: HTMLInputElement) => element.type);
  if (type === 'checkbox' || type === 'radio') await field.setChecked(value.toLowerCase() !== 'false');
  else if (type?.startsWith('select')) await field.selectOption(value);
  else await field.fill(value);
}
