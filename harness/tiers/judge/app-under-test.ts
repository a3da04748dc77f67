import { randomBytes } from 'node:crypto';
import type { BrowserContext } from '@playwright/test';
import type { Defect } from '../../model/check.js';
import type { SetupCommand } from '../../spec/schemas/commands.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { Abort, infrastructure } from '../../system/abort.js';
import { errorRulesOf } from '../evidence/error-rules.js';
import { walletFor } from '../provisions.js';
import { resetData } from '../reset.js';
import type { DevServer } from '../routes/dev-server.js';
import type { TierContext } from '../tier.js';
import { Sessions } from '../users/sessions.js';
import { STEP_TIMEOUT_MS } from './steps/step.js';
import { StepSupport, type SupportSource } from './steps/support.js';

export function newUniqueValue(): string {
  return `u${randomBytes(5).toString('hex')}`;
}

/** The live app, and a browser in which every visit starts afresh. */
export class AppUnderTest {
  readonly #opened: BrowserContext[] = [];
  readonly #sessions: Sessions;
  #isClosed = false;

  constructor(
    readonly context: TierContext,
    readonly server: DevServer,
  ) {
    server.wasActedOn = true;
    this.#sessions = new Sessions(context, server.url);
  }

  get origin(): string {
    return new URL(this.server.url).origin;
  }

  get navigationTimeoutMs(): number {
    return this.context.spec.smoke?.defaults.timeoutMs ?? 30_000;
  }

  get resetCommand(): SetupCommand | undefined {
    return this.context.spec.semantic.reset ?? this.context.spec.reset;
  }

  get supportSource(): SupportSource {
    const { services } = this.context;
    return {
      origin: this.origin,
      errorRules: errorRulesOf(this.context, this.origin),
      navigationTimeoutMs: this.navigationTimeoutMs,
      actionTimeoutMs: STEP_TIMEOUT_MS,
      session: (user) => this.#sessions.take(user, 'current'),
      giveBack: (user, state) => this.#sessions.giveBack(user, state),
      mail: () => Promise.resolve(services?.mailbox?.messages ?? []),
    };
  }

  /** Even with no command, users log in again: the last assertion may have logged one out. */
  reset(): Promise<Defect | undefined> {
    this.#sessions.forget();
    return resetData(this.resetCommand, this.context, this.server);
  }

  /** A page in a browser context of its own, after the server's state was reset. Give it to `closeVisit` when done. */
  async freshVisit(assertion: Assertion, takesPictures = false): Promise<StepSupport> {
    if (this.#isClosed) throw new Abort('cancelled', 'The tier has ended.');
    const defect = await this.reset();
    if (defect)
      throw infrastructure(defect.message, 'It worked before, so it must be made safe to repeat.', defect.details);
    return this.visit({ takesPictures, wallet: await walletFor(this.context, assertion)?.handTo(this.origin) });
  }

  async visit(overrides?: Partial<SupportSource>): Promise<StepSupport> {
    const source = { ...this.supportSource, ...overrides };
    const { browser } = await this.context.warm.browser.get(this.context.env);
    const context = await browser.newContext({
      baseURL: source.origin,
      storageState: source.wallet,
      ignoreHTTPSErrors: true,
    });
    const support = new StepSupport(await context.newPage(), source);
    support.eachContext((each) => this.#opened.push(each));
    return support;
  }

  async closeVisit(support: StepSupport): Promise<void> {
    await Promise.allSettled([support.close(), support.first.context().close()]);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#opened.map((context) => context.close()));
  }
}
