import { diagnose } from '../../browser/diagnostics.js';
import { Observer } from '../../browser/observer/observer.js';
import { credentialsOf, mergeStates, sendHeaders, type Session } from '../../browser/session.js';
import { checkId, outcomeOf, type Check, type Defect, type Outcome } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { usersWithLogin } from '../../spec/users.js';
import { Abort, infrastructure, messageOf } from '../../system/abort.js';
import { fillPlaceholders, oneLine, plain } from '../../system/text.js';
import { errorRulesOf } from '../evidence/error-rules.js';
import type { TierContext } from '../tier.js';
import { logIn } from './login.js';

export function loginId(user: string): string {
  return checkId('login', user);
}

export function loginChecks(spec: Spec): Check[] {
  return usersWithLogin(spec).map((name) => ({
    id: loginId(name),
    tier: 'routes',
    description: `The user "${name}" can log in.`,
    source: spec.users![name]!.source,
  }));
}

class LoginFailure extends Error {
  constructor(readonly defect: Defect) {
    super(defect.message);
  }
}

/** The spec's users on one running app. Each logs in when first needed. */
export class Sessions {
  readonly #sessions = new Map<string, Promise<Session>>();

  constructor(
    private readonly context: TierContext,
    private readonly appUrl: string,
  ) {}

  of(user: string): Promise<Session> {
    if (!this.#sessions.has(user))
      this.#sessions.set(
        user,
        this.#open(user).then((session) => this.#masked(session)),
      );
    return this.#sessions.get(user)!;
  }

  /** For when the app may have ended them, as a reset does. */
  forget(): void {
    this.#sessions.clear();
  }

  /** Logs everyone in anew. `sessions` lacks those who could not. */
  async logInAll(): Promise<{ outcomes: Outcome[]; sessions: Record<string, Session> }> {
    const outcomes: Outcome[] = [];
    const sessions: Record<string, Session> = {};
    this.forget();
    for (const [user, { login }] of Object.entries(this.context.spec.users ?? {})) {
      const from = Date.now();
      let defect: Defect | undefined;
      try {
        sessions[user] = await this.of(user);
      } catch (error) {
        if (!(error instanceof LoginFailure)) throw error;
        defect = error.defect;
      }
      const period = { from, to: Date.now() };
      if (login) outcomes.push({ ...outcomeOf(loginId(user), defect, period.to - from), period });
    }
    return { outcomes, sessions };
  }

  /** An app may print a session's token, or put it in an error that becomes evidence. */
  #masked(session: Session): Session {
    this.context.redactor.add(credentialsOf(session));
    return session;
  }

  async #open(name: string): Promise<Session> {
    const { spec, services, warm, env, signal, redactor } = this.context;
    const user = spec.users?.[name];
    if (!user) throw new Error(`The spec has no user "${name}".`);
    const fill = (value: string): string => fillPlaceholders(value, services?.values ?? {});
    const headers = Object.fromEntries(Object.entries(user.headers ?? {}).map(([key, value]) => [key, fill(value)]));
    if (!user.login) return { headers, storageState: mergeStates() };

    const { appUrl } = this;
    const { browser } = await warm.browser.get(env);
    const page = await browser.newPage({ baseURL: appUrl, ignoreHTTPSErrors: true });
    const close = (): Promise<void> => page.close().catch(() => {});
    const observer = new Observer(errorRulesOf(this.context, appUrl));
    signal.addEventListener('abort', close);
    try {
      await observer.track(page.context());
      await sendHeaders(page, new URL(appUrl).origin, headers);
      const timeoutMs = spec.smoke!.defaults.timeoutMs;
      return { headers, storageState: await logIn(page, user.login, { appUrl, observer, timeoutMs, fill }) };
    } catch (error) {
      if (error instanceof Abort) throw error;
      if (!browser.isConnected())
        throw infrastructure(`Chromium ended while "${name}" logged in.`, 'Check free memory.');
      // Masked before they are cut. The call log would quote a script, and what it typed.
      const reason = redactor.redact(plain(messageOf(error))).split(/\n+Call log:/)[0]!;
      throw new LoginFailure({
        message: `The user "${name}" cannot log in. ${oneLine(reason, 500)}`,
        diagnostics: await diagnose(observer, page),
      });
    } finally {
      signal.removeEventListener('abort', close);
      await close();
    }
  }
}
