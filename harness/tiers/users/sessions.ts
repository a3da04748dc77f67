import type { BrowserState } from '../../browser/session.js';
import { checkId, outcomeOf, type Check, type Defect, type Outcome } from '../../model/check.js';
import type { Spec } from '../../spec/spec.js';
import { usersWithLogin } from '../../spec/users.js';
import { Abort } from '../../system/abort.js';
import { serveJson } from '../../system/serve.js';
import type { TierContext } from '../tier.js';
import type { Lender, Loan, Need } from './lender.js';
import { LiveSession } from './live-session.js';
import { LoginFailure, UserBrowser } from './user-browser.js';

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

/** The spec's users on one running app. Each logs in when first needed. */
export class Sessions implements Lender {
  readonly #sessions = new Map<string, Promise<LiveSession>>();
  readonly #browser: UserBrowser;

  constructor(
    private readonly context: TierContext,
    private readonly appUrl: string,
  ) {
    this.#browser = new UserBrowser(context, appUrl);
  }

  of(user: string): Promise<LiveSession> {
    if (!this.#sessions.has(user)) this.#sessions.set(user, this.#open(user));
    return this.#sessions.get(user)!;
  }

  async take(user: string, need: Need): Promise<Loan> {
    return (await this.of(user)).lend(need);
  }

  async giveBack(user: string, state: BrowserState): Promise<void> {
    (await this.#sessions.get(user))?.takeBack(state);
  }

  /** For when the app may have ended them, as a reset does. */
  forget(): void {
    this.#sessions.clear();
  }

  /** Logs everyone in anew. `users` lacks those who could not. */
  async logInAll(): Promise<{ outcomes: Outcome[]; users: string[] }> {
    const outcomes: Outcome[] = [];
    const users: string[] = [];
    this.forget();
    for (const [user, { login }] of Object.entries(this.context.spec.users ?? {})) {
      const from = Date.now();
      let defect: Defect | undefined;
      try {
        await this.of(user);
        users.push(user);
      } catch (error) {
        if (!(error instanceof LoginFailure)) throw error;
        defect = error.defect;
      }
      const period = { from, to: Date.now() };
      if (login) outcomes.push({ ...outcomeOf(loginId(user), defect, period.to - from), period });
    }
    return { outcomes, users };
  }

  /** Lends to other processes while `use` runs. An abort in a login ends that too, so it is never the app's failure. */
  async serve<Result>(use: (url: string) => Promise<Result>): Promise<Result> {
    let abort: Abort | undefined;
    const server = await serveJson(async (query, body) => {
      const [user, need] = [query.get('user')!, query.get('need') as Need | null];
      return (need ? this.take(user, need) : this.giveBack(user, JSON.parse(body))).catch((error: unknown) => {
        if (error instanceof Abort) abort ??= error;
        throw error;
      });
    });
    const result = await use(server.url).finally(() => server.close());
    if (abort) throw abort;
    return result;
  }

  async #open(name: string): Promise<LiveSession> {
    const live = new LiveSession(name, this.context, this.appUrl, this.#browser);
    await live.logIn();
    return live;
  }
}
