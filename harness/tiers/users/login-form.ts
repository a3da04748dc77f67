import type { Locator, Page } from '@playwright/test';
import type { FormOutline } from '../../spec/users.js';

const FIELDS = 'input, textarea, select, [contenteditable]';

export interface LoginSigns {
  /** The page asks for exactly one password, and not for a new one. */
  asksForPassword: boolean;
  /** It also has a button to log in with, or the fields and the button of one of the spec's forms. */
  isLoginForm: boolean;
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
  if ((await count(currentPasswordFields(page))) !== 1) return { asksForPassword: false, isLoginForm: false };
  const named = (role: 'button' | 'heading', name: string | RegExp): Locator => page.getByRole(role, { name });
  const candidates = [
    [
      named('button', /\b(log|sign) ?(in|on)\b/i).or(
        named('heading', /^\W*(please )?(log|sign) ?(in|on)( to\b|\W*$)/i),
      ),
    ],
    ...forms.map(({ labels, click }) => [
      ...labels.map((label) => fieldNamed(page, label, false)),
      ...(click ? [named('button', click)] : []),
    ]),
  ];
  const found = await Promise.all(candidates.map((parts) => Promise.all(parts.map(count))));
  return { asksForPassword: true, isLoginForm: found.some((counts) => counts.every(Boolean)) };
}
