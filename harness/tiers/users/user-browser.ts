import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '@playwright/test';
import { isOnApp, shortAddress, urlOfPath } from '../../browser/addresses.js';
import { diagnose } from '../../browser/diagnostics.js';
import { Observer } from '../../browser/observer/observer.js';
import { settle } from '../../browser/observer/settle.js';
import { actAs, readState, type BrowserState, type Session } from '../../browser/session.js';
import type { Defect } from '../../model/check.js';
import type { Login } from '../../spec/schemas/users.js';
import { loginForms } from '../../spec/users.js';
import { Abort, infrastructure, messageOf } from '../../system/abort.js';
import { duration, oneLine, plain } from '../../system/text.js';
import { errorRulesOf } from '../evidence/error-rules.js';
import type { TierContext } from '../tier.js';
import { watchHabits, type Habits } from './habits.js';
import { LoginValues } from './login-codes.js';
import { readLoginSigns, seemsLoggedOut } from './login-form.js';
import { LoginTry } from './login.js';
import { askedWaitMs, lacksApi, RETRY_MS, seemsToStart, startingUntil } from './not-ready.js';

const SETTLE_MS = 5000;

export class LoginFailure extends Error {
  constructor(
    readonly defect: Defect,
    /** It ended on another site, such as a provider of single sign-on. */
    readonly isAway: boolean,
  ) {
    super(defect.message);
  }
}

/** The visits that the harness makes for its users: to log in, and to see whether a session still works. */
export class UserBrowser {
  readonly #startingUntil: number;

  constructor(
    private readonly context: TierContext,
    private readonly appUrl: string,
  ) {
    this.#startingUntil = context.spec.smoke ? startingUntil(context.spec.smoke) : 0;
  }

  /** Tries again where a person would: when told to wait, while the app starts, and if the page was not ready. */
  async logIn(name: string, login: Login, start: Session): Promise<BrowserState & { habits: Habits }> {
    const { appUrl } = this;
    const { spec, services, redactor, signal } = this.context;
    const { server, defaults } = spec.smoke!;
    const waitsUntil = Date.now() + server.timeoutMs;
    let isPatient = false;
    for (;;) {
      const sessionOrWaitMs = await this.#withPage(start, async (page, observer) => {
        const values = new LoginValues(services?.values ?? {}, services?.mailbox?.messages ?? [], redactor);
        const attempt = new LoginTry(page, { appUrl, observer, timeoutMs: defaults.timeoutMs, values, isPatient });
        const habitsSeen = watchHabits(page, appUrl);
        try {
          await attempt.run(login);
          return { ...(await readState(page, appUrl)), habits: await habitsSeen() };
        } catch (error) {
          if (error instanceof Abort) throw error;
          if (!page.context().browser()?.isConnected())
            throw infrastructure(`Chromium ended while "${name}" logged in.`, 'Check free memory.');
          const askedMs = askedWaitMs(observer);
          if (askedMs !== undefined) {
            if (Date.now() + askedMs < waitsUntil) return askedMs;
            const advice = `The server asks to wait ${duration(askedMs)}. Keep that limit: if the brief wants it, say that you are blocked.`;
            throw await this.#failure(name, error, page, observer, advice);
          }
          const isStarting = lacksApi(observer, appUrl) || (await seemsToStart(observer));
          if (isStarting && Date.now() < this.#startingUntil) return RETRY_MS;
          if (values.newCodeAt) return values.newCodeAt - Date.now();
          if (isPatient || !attempt.wasTooEarly) throw await this.#failure(name, error, page, observer);
          isPatient = true;
          return 0;
        }
      });
      if (typeof sessionOrWaitMs !== 'number') return sessionOrWaitMs;
      await sleep(Math.max(0, sessionOrWaitMs), undefined, { signal });
    }
  }

  /** What the browser holds after a visit with this session, or nothing if the page took it for a visitor. */
  visit(path: string, session: Session): Promise<BrowserState | undefined> {
    const { appUrl } = this;
    const forms = loginForms(this.context.spec);
    return this.#withPage(session, async (page, observer) => {
      const response = await page.goto(urlOfPath(appUrl, path)).catch(() => undefined);
      await settle(observer, { limitMs: SETTLE_MS });
      const seen = {
        isOnApp: isOnApp(page.url(), appUrl),
        chain: [shortAddress(page.url(), appUrl)],
        status: response?.status(),
        isUnauthorized: observer.unauthorized.size > 0,
        loginSigns: await readLoginSigns(page, forms),
      };
      return !response?.ok() || seemsLoggedOut(seen, forms) ? undefined : readState(page, appUrl);
    });
  }

  async #failure(
    name: string,
    error: unknown,
    page: Page,
    observer: Observer,
    details?: string,
  ): Promise<LoginFailure> {
    // Masked before they are cut. The call log would quote a script, and what it typed.
    const reason = this.context.redactor.redact(plain(messageOf(error))).split(/\n+Call log:/)[0]!;
    const message = `The user "${name}" cannot log in. ${oneLine(reason, 500)}`;
    const isAway = page.url().startsWith('http') && !isOnApp(page.url(), this.appUrl);
    return new LoginFailure({ message, details, diagnostics: await diagnose(observer, page) }, isAway);
  }

  async #withPage<Result>(session: Session, use: (page: Page, observer: Observer) => Promise<Result>): Promise<Result> {
    const { warm, env, signal } = this.context;
    const { browser } = await warm.browser.get(env);
    const { storageState } = session;
    const page = await browser.newPage({ baseURL: this.appUrl, ignoreHTTPSErrors: true, storageState });
    const close = (): Promise<void> => page.close().catch(() => {});
    const observer = new Observer(errorRulesOf(this.context, this.appUrl));
    signal.addEventListener('abort', close);
    try {
      await observer.track(page.context());
      await actAs(page, this.appUrl, session);
      return await use(page, observer);
    } finally {
      signal.removeEventListener('abort', close);
      await close();
    }
  }
}
