import type { LoginForm, LoginStep } from './schemas/users.js';
import type { Spec } from './spec.js';

type WithUsers = Pick<Spec, 'users'>;

/** The users who log in through a page. */
export function usersWithLogin({ users = {} }: WithUsers): string[] {
  return Object.keys(users).filter((name) => users[name]?.login);
}

export function loginScripts({ users = {} }: WithUsers): string[] {
  return Object.values(users).flatMap(({ login }) => (login && 'script' in login ? [login.script] : []));
}

export function usersWithSavedLogin({ users = {} }: WithUsers): string[] {
  return Object.keys(users).filter((name) => 'saved' in (users[name]!.login ?? {}));
}

export function stepsOf({ fill, click, steps = [], saved }: LoginForm): LoginStep[] {
  // A saved session that the app still knows is shown no form.
  const first = Object.keys(fill).length > 0 || click ? [{ fill, click, optional: saved }] : [];
  return [...first, ...steps];
}

/** A login form without its values, which may be secret. */
export interface FormOutline {
  path: string;
  labels: string[];
  click?: string;
}

export function loginForms({ users = {} }: WithUsers): FormOutline[] {
  return Object.values(users).flatMap(({ login }) => {
    if (!login || 'script' in login) return [];
    const [first] = stepsOf(login);
    return first ? [{ path: login.path, labels: Object.keys(first.fill ?? {}), click: first.click }] : [];
  });
}

/** The variable that tells the user's Playwright files where a user's `storageState` is. */
export function storageStateVariable(user: string): string {
  return `HARNESS_STORAGE_STATE_${user.toUpperCase().replace(/\W/g, '_')}`;
}

/** A trace holds every header and cookie that the browser sent, and cannot be masked. These outlast the run. */
export function sendsLastingSecrets({ users = {} }: WithUsers): boolean {
  const hasSecretHeader = Object.values(users).some(({ headers = {} }) =>
    Object.values(headers).join().includes('{env.'),
  );
  return hasSecretHeader || usersWithSavedLogin({ users }).length > 0;
}
