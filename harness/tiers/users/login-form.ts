import type { Locator, Page } from '@playwright/test';
import type { FormOutline } from '../../spec/users.js';
import { isLoginPath } from '../routes/redirects.js';

const FIELDS = 'input, textarea, select, [contenteditable]';
const LOG_IN = /\b(log|sign) ?(in|on)\b/i;

export interface LoginSigns {
  /** The page asks for exactly one password, and not for a new one. */
  asksForPassword: boolean;
  /** It also has a button to log in with, or the fields and the button of one of the spec's forms. */
  isLoginForm: boolean;
  /** It has a link or a button to log in with. */
  offersLogin: boolean;
}

interface Seen {
  isOnApp: boolean;
  chain: string[];
  status: number | undefined;
  isUnauthorized: boolean;
  loginSigns: LoginSigns | undefined;
}

/** Whether a page has taken its user for a visitor. */
export function seemsLoggedOut(
  { isOnApp, chain, status, isUnauthorized, loginSigns }: Seen,
  forms: FormOutline[],
): boolean {
  if (status === undefined) return false;
  const isAtLogin = isLoginPath(
    chain.at(-1) ?? '',
    forms.map(({ path }) => path),
  );
  return !isOnApp || isAtLogin || status === 401 || isUnauthorized || loginSigns?.isLoginForm === true;
}

export function fieldNamed(page: Page, label: string, exact: boolean): Locator {
  return page.getByLabel(label, { exact }).or(page.getByPlaceholder(label, { exact })).and(page.locator(FIELDS));
}

export function currentPasswordFields(page: Page): Locator {
  return page.locator('input[type=password]:not([autocomplete=new-password])').filter({ visible: true });
}

export async function readLoginSigns(page: Page, forms: FormOutline[]): Promise<LoginSigns> {
  const count = (locator: Locator): Promise<number> =>
    locator
      .filter({ visible: true })
      .count()
      .catch(() => 0);
  const named = (role: 'button' | 'heading' | 'link', name: string | RegExp): Locator => page.getByRole(role, { name });
  const offersLogin = (await count(named('link', LOG_IN).or(named('button', LOG_IN)))) > 0;
  if ((await count(currentPasswordFields(page))) !== 1)
    return { asksForPassword: false, isLoginForm: false, offersLogin };
  const candidates = [
    [named('button', LOG_IN).or(named('heading', /^\W*(please )?(log|sign) ?(in|on)( to\b|\W*$)/i))],
    ...forms.map(({ labels, click }) => [
      ...labels.map((label) => fieldNamed(page, label, false)),
      ...(click ? [named('button', click)] : []),
    ]),
  ];
  const found = await Promise.all(candidates.map((parts) => Promise.all(parts.map(count))));
  return { asksForPassword: true, isLoginForm: found.some((counts) => counts.every(Boolean)), offersLogin };
}
