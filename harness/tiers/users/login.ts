import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Response } from '@playwright/test';
import { isOnApp, urlOfPath } from '../../browser/addresses.js';
import type { Observer } from '../../browser/observer/observer.js';
import { isStill, settle, waitFor } from '../../browser/observer/settle.js';
import { isFetch, isWrite } from '../../browser/observer/traffic.js';
import { readPageText, shows } from '../../browser/page-text.js';
import { readState } from '../../browser/session.js';
import type { Login, LoginForm } from '../../spec/schemas/users.js';
import { stepsOf } from '../../spec/users.js';
import { Abort, messageOf } from '../../system/abort.js';
import { isLoopback } from '../../system/loopback.js';
import { duration } from '../../system/text.js';
import { isLoginPath } from '../routes/redirects.js';
import { FormFiller } from './form-filler.js';
import type { LoginValues } from './login-codes.js';
import { readLoginSigns } from './login-form.js';
import { loadLoginScript } from './login-script.js';

const SETTLE_MS = 2000;
const HYDRATION_MS = 10_000;
const NO_SESSION = 'The browser holds no new cookie, and nothing new in its storage.';

interface LoginOptions {
  appUrl: string;
  /** It tracks the page. */
  observer: Observer;
  timeoutMs: number;
  values: LoginValues;
  /** Waits for all that the page has pending before it types. */
  isPatient: boolean;
}

type WhyNotLoggedIn = () => Promise<string | undefined>;

/** One try to log in, on a blank page. */
export class LoginTry {
  #wasPageBusy = false;
  /** The answer to the last write since the form was sent. */
  #answer: Response | undefined;
  /** What the browser held before that. */
  #heldBefore = '';

  constructor(
    private readonly page: Page,
    private readonly options: LoginOptions,
  ) {}

  /** Whether the form may have been sent before the page's scripts had taken it over. */
  get wasTooEarly(): boolean {
    return this.#wasPageBusy && !(this.#answer && isFetch(this.#answer.request()));
  }

  /** Throws the reason if it ends with no session. */
  async run(login: Login): Promise<void> {
    const { observer, timeoutMs } = this.options;
    this.page.setDefaultTimeout(timeoutMs);
    const whyNotYet = await ('script' in login ? this.#runScript(login.script) : this.#submitForm(login));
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
  }

  async #held(): Promise<string> {
    const { storageState, sessionStorage = [] } = await readState(this.page, this.options.appUrl);
    const cookies = storageState.cookies.map(({ name, value }) => [name, value]);
    return JSON.stringify([cookies, storageState.origins, sessionStorage]);
  }

  async #runScript(file: string): Promise<WhyNotLoggedIn> {
    const [script, before] = [await loadLoginScript(file), await this.#held()];
    const limitMs = 4 * this.options.timeoutMs;
    const limit = sleep(limitMs, undefined, { ref: false }).then(() => {
      throw new Error(`The script did not end within ${duration(limitMs)}.`);
    });
    await Promise.race([script(this.page), limit]);
    return async () => ((await this.#held()) === before ? NO_SESSION : undefined);
  }

  async #submitForm(form: LoginForm): Promise<WhyNotLoggedIn> {
    const { page } = this;
    const { appUrl, observer, timeoutMs, values, isPatient } = this.options;
    await page.goto(urlOfPath(appUrl, form.path));
    if (this.#status >= 400) throw new Error(`${form.path} answered with status ${this.#status}.`);
    // What is typed before a page's scripts have run is often lost.
    const limitMs = isPatient ? HYDRATION_MS : timeoutMs / 4;
    await settle(observer, { limitMs, watchUntil: isPatient ? performance.now() + limitMs : 0 });
    this.#wasPageBusy = !(await isStill(observer, HYDRATION_MS));

    page.on('response', (response) => {
      if (isWrite(response.request()) && isLoopback(new URL(response.url()).hostname)) this.#answer = response;
    });
    const filler = new FormFiller(page, observer, values, timeoutMs, async () => {
      this.#heldBefore = await this.#held();
    });
    for (const [index, step] of stepsOf(form).entries()) {
      if (index > 0) await filler.settle();
      await filler.perform(step).catch((error: unknown) => {
        throw error instanceof Abort || !this.#answered ? error : new Error(`${this.#answered} ${messageOf(error)}`);
      });
    }
    return () => this.#whyNotLoggedIn(form, filler);
  }

  get #status(): number {
    return this.options.observer.navigationOf(this.page).document?.status() ?? 0;
  }

  get #answered(): string {
    const answer = this.#answer;
    return answer ? `${answer.request().method()} ${new URL(answer.url()).pathname} answered ${answer.status()}.` : '';
  }

  async #whyNotLoggedIn(form: LoginForm, { last }: FormFiller): Promise<string | undefined> {
    const { page } = this;
    const visible = (selector: string): Promise<number> => page.locator(selector).filter({ visible: true }).count();
    const labels = stepsOf(form).flatMap(({ fill = {} }) => Object.keys(fill));
    const hadPassword = /pass/i.test(labels.slice(-2).join());
    if ([401, 403, 429].includes(this.#answer?.status() ?? 0)) return this.#answered;
    if (this.#status >= 400) return `The page answered with status ${this.#status}.`;
    if ((await last?.isVisible()) && (!hadPassword || (await visible('input[type=password]')) === 1))
      return `The form is still shown. ${this.#answered}`;
    if (form.shows && !shows(await readPageText(page), form.shows)) return `The page does not show "${form.shows}".`;
    if (!form.shows && !isOnApp(page.url(), this.options.appUrl))
      return `The browser stays at ${page.url().split('?')[0]}, away from the app.`;
    if (!form.shows && (await visible('input[autocomplete=one-time-code]')) > 0) return 'The page asks for a code.';
    if (form.saved) return this.#whySavedIsRefused(form);
    if ((await this.#held()) !== this.#heldBefore) return undefined;
    // Some servers mark the cookie that the form came with as logged in. Only the page can tell that from a refusal.
    if ((await page.context().cookies()).length === 0) return NO_SESSION;
    return form.shows ? undefined : `${NO_SESSION} If the app keeps its cookie on logging in, give the login "shows".`;
  }

  /** A page for single sign-on has a button, and no password. */
  async #whySavedIsRefused({ shows: proof }: LoginForm): Promise<string | undefined> {
    const { isLoginForm, offersLogin } = await readLoginSigns(this.page, []);
    if (isLoginForm) return 'The page asks for a password.';
    const { pathname } = new URL(this.page.url());
    return !proof && offersLogin && isLoginPath(pathname, []) ? `${pathname} still offers to log in.` : undefined;
  }
}
