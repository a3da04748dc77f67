import type { Spec } from './spec.js';

type WithUsers = Pick<Spec, 'users'>;

/** The users who log in through a page. */
export function usersWithLogin({ users = {} }: WithUsers): string[] {
  return Object.keys(users).filter((name) => users[name]?.login);
}

export function loginScripts({ users = {} }: WithUsers): string[] {
  return Object.values(users).flatMap(({ login }) => (login && 'script' in login ? [login.script] : []));
}

/** A login form without its values, which may be secret. */
export interface FormOutline {
  path: string;
  labels: string[];
  click?: string;
}

export function loginForms({ users = {} }: WithUsers): FormOutline[] {
  return Object.values(users).flatMap(({ login }) =>
    login && 'path' in login ? [{ path: login.path, labels: Object.keys(login.fill), click: login.click }] : [],
  );
}

/** The variable that tells the user's Playwright files where a user's `storageState` is. */
export function storageStateVariable(user: string): string {
  return `HARNESS_STORAGE_STATE_${user.toUpperCase().replace(/\W/g, '_')}`;
}

/** A trace holds every header that the browser sent, and cannot be masked. */
export function sendsSecretHeaders({ users = {} }: WithUsers): boolean {
  return Object.values(users).some(({ headers = {} }) => Object.values(headers).join().includes('{env.'));
}
