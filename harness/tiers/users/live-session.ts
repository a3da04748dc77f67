import { credentialsOf, mergeStates, renewed, type BrowserState, type Session } from '../../browser/session.js';
import type { User } from '../../spec/schemas/users.js';
import { fillPlaceholders } from '../../system/text.js';
import type { TierContext } from '../tier.js';
import { noHabits, type Habits } from './habits.js';
import type { Loan, Need } from './lender.js';
import { SavedLogin } from './saved-login.js';
import { LoginFailure, type UserBrowser } from './user-browser.js';

/** One user's session, kept current as the checks use it. */
export class LiveSession {
  session: Session;
  habits: Habits = noHabits();
  /** Whether a check has had it since the login. One that has not cannot have ended it. */
  isUsed = false;
  /** The browser has lost something that the login gave it, as it does on logging out. */
  seemsEnded = false;
  #atLogin: BrowserState = { storageState: mergeStates() };
  /** Why the user could not log in again. It is tried no more, since each try takes long. */
  #renewalFailure: string | undefined;
  /** Whether the page on which the login ended turns a visitor away, and so shows whether a session works. */
  #isHomeGuarded: boolean | undefined;
  readonly #user: User;
  readonly #saved: SavedLogin | undefined;

  constructor(
    private readonly name: string,
    private readonly context: TierContext,
    private readonly appUrl: string,
    private readonly browser: UserBrowser,
  ) {
    const { spec, services, env } = context;
    const user = spec.users?.[name];
    if (!user) throw new Error(`The spec has no user "${name}".`);
    const headers = Object.entries(user.headers ?? {}).map(([key, value]) => [
      key,
      fillPlaceholders(value, services?.values ?? {}),
    ]);
    this.#user = user;
    this.#saved = user.login && 'saved' in user.login ? new SavedLogin(spec, name, env) : undefined;
    this.session = { headers: Object.fromEntries(headers), storageState: mergeStates() };
    this.mask();
  }

  async logIn(): Promise<void> {
    const { login } = this.#user;
    if (!login) return;
    const start = { ...this.#asVisitor, ...this.#saved?.read(this.appUrl) };
    this.context.redactor.add(credentialsOf(start));
    const { habits, ...state } = await this.browser.logIn(this.name, login, start).catch((error: unknown) => {
      if (!this.#saved || !(error instanceof LoginFailure)) throw error;
      // No repair to the app brings back a session with another site.
      if (error.isAway) throw this.#saved.needsPerson('has a saved login that has ended');
      const hint = this.#saved.needsPerson('has a saved login, which may have ended').message;
      throw new LoginFailure({ ...error.defect, details: hint, detailsForAgent: '' }, false);
    });
    [this.habits, this.isUsed, this.seemsEnded] = [habits, false, false];
    this.#atLogin = state;
    this.#hold(state);
  }

  /** Logs in again if that could help, and says whether it did. */
  async renew(): Promise<boolean> {
    if (!this.isUsed || !this.#user.login || this.#renewalFailure) return false;
    try {
      await this.logIn();
      return true;
    } catch (error) {
      if (!(error instanceof LoginFailure)) throw error;
      this.#renewalFailure = error.message;
      return false;
    }
  }

  async lend(need: Need): Promise<Loan> {
    const mustRenew = need === 'new' || this.seemsEnded || (need === 'confirmed' && !(await this.#stillWorks()));
    const isRenewed = mustRenew && (await this.renew());
    const mayHaveEnded = this.isUsed && this.#user.login !== undefined && !this.#renewalFailure;
    this.isUsed = true;
    return { ...this.session, isRenewed, mayHaveEnded, renewalFailure: this.#renewalFailure };
  }

  /** Takes the new values of what the session had. All else that a page has stored is that visit's own. */
  takeBack(state: BrowserState): void {
    this.context.redactor.add(credentialsOf({ ...state, headers: {} }));
    // A cookie that a request was given may be for one page only, as a flash message is.
    const next = renewed(this.session, state) ?? renewed(this.#atLogin, state);
    if (next) this.#hold(next);
    else this.seemsEnded = true;
  }

  /** Takes all that a reply has set or removed, since later requests may build on it. */
  takeCookies(cookies: BrowserState['storageState']['cookies']): void {
    const state = { ...this.session, storageState: { ...this.session.storageState, cookies } };
    this.seemsEnded ||= !renewed(this.#atLogin, state);
    this.#hold(state);
  }

  /** An app may print a session's token, or put it in an error that becomes evidence. */
  mask(): void {
    const { credentials, writeHeaders, csrfToken } = this.habits;
    const { 'x-requested-with': _constant, ...csrfHeaders } = writeHeaders;
    const sent = Object.values({ ...credentials, ...csrfHeaders }).map((value) => value.replace(/^\w+ /, ''));
    const tokens = [...sent, csrfToken?.value ?? ''].filter((value) => value !== 'undefined');
    this.context.redactor.add([...credentialsOf(this.session), ...tokens]);
  }

  get #asVisitor(): Session {
    return { headers: this.session.headers, storageState: mergeStates() };
  }

  #hold({ storageState, sessionStorage }: BrowserState): void {
    this.session = { headers: this.session.headers, storageState, sessionStorage };
    this.mask();
    // A token that has rotated is the only one that the next run could use.
    if (!this.seemsEnded) this.#saved?.write(this.session, this.appUrl);
  }

  async #stillWorks(): Promise<boolean> {
    const { home } = this.habits;
    if (!this.isUsed || home === undefined) return !this.isUsed;
    this.#isHomeGuarded ??= (await this.browser.visit(home, this.#asVisitor)) === undefined;
    const state = this.#isHomeGuarded ? await this.browser.visit(home, this.session) : undefined;
    if (state) this.takeBack(state);
    return state !== undefined && !this.seemsEnded;
  }
}
