import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Page } from '@playwright/test';
import { isOnApp, shortAddress } from '../../../browser/addresses.js';
import type { ErrorRules } from '../../../browser/observer/errors.js';
import { Observer } from '../../../browser/observer/observer.js';
import {
  actAs,
  mergeStates,
  readState,
  sendHeaders,
  type BrowserState,
  type Session,
  type StorageState,
} from '../../../browser/session.js';
import { describeMail, isMailTo, MAIL_TIMEOUT_MS, waitForMail, type Mail } from '../../services/mail.js';
import { StepLog } from './step-log.js';

export interface SupportSource {
  origin: string;
  wallet?: StorageState;
  errorRules: ErrorRules;
  navigationTimeoutMs: number;
  actionTimeoutMs: number;
  takesPictures?: boolean;
  session(user: string): Promise<Session>;
  giveBack(user: string, state: BrowserState): Promise<void>;
  mail(): Promise<Mail[]>;
}

/** Visitors beside the first, each with a browser of their own. */
export const OTHER_VISITORS = ['(visitor 2)', '(visitor 3)'];

function isVisitor(user: string): boolean {
  return user === '' || OTHER_VISITORS.includes(user);
}

/** Recordings of every format find it on their page's browser context. */
const SUPPORT_KEY = Symbol.for('vitest-harness');

/** What steps cannot do with Playwright alone: be the spec's users, and read its mailbox. Recordings call its methods. */
export class StepSupport {
  /** The first page of each user. The visitor, who is not logged in, has the name "". */
  readonly pages = new Map<string, Page>();
  /** The page of the user who was last switched to. */
  current: Page;
  readonly observer: Observer;
  readonly steps: StepLog;
  readonly #headers = new Map<BrowserContext, Session['headers']>();
  readonly #watchers: ((context: BrowserContext) => void)[] = [];

  constructor(
    readonly first: Page,
    private readonly source: SupportSource,
  ) {
    this.pages.set('', (this.current = first));
    this.steps = new StepLog(source.origin, source.takesPictures ?? false);
    this.observer = new Observer(source.errorRules);
    this.eachContext((context) => {
      Reflect.set(context, SUPPORT_KEY, this);
      context.setDefaultNavigationTimeout(source.navigationTimeoutMs);
      context.setDefaultTimeout(source.actionTimeoutMs);
      void this.observer.track(context);
    });
  }

  /** A user's page, in a browser context that stays open while others are used. */
  async pageOf(user: string): Promise<Page> {
    const known = this.pages.get(user);
    this.steps.user = user || undefined;
    return (this.current = await (known
      ? (known.context().pages()[0] ?? known.context().newPage())
      : this.#open(user)));
  }

  async #open(user: string): Promise<Page> {
    const { origin, wallet } = this.source;
    const session = isVisitor(user) ? { storageState: mergeStates(), headers: {} } : await this.source.session(user);
    const { storageState, headers } = session;
    const options = { baseURL: origin, ignoreHTTPSErrors: true, storageState: mergeStates(wallet, storageState) };
    const context = await this.first.context().browser()!.newContext(options);
    this.#headers.set(context, headers);
    for (const watch of this.#watchers) watch(context);
    const page = await context.newPage();
    this.pages.set(user, page);
    await actAs(page, origin, session);
    context.on('page', (tab) => void sendHeaders(tab, origin, headers).catch(() => {}));
    return page;
  }

  /** Calls `watch` with each browser context that is opened from now on. */
  onContext(watch: (context: BrowserContext) => void): void {
    this.#watchers.push(watch);
  }

  /** As `onContext`, and with the first context too. */
  eachContext(watch: (context: BrowserContext) => void): void {
    watch(this.first.context());
    this.onContext(watch);
  }

  headersOf(page: Page): Session['headers'] {
    return this.#headers.get(page.context()) ?? {};
  }

  ignores(error: string): boolean {
    return this.observer.errors.ignores(error);
  }

  /** Each uncaught exception and each status from 500 up, of the pages and of a step's own request. */
  crashes(reply?: { status: number }): string[] {
    const statuses = [...this.observer.events, `The request was answered with ${reply?.status}`];
    const failed = statuses.filter((event) => !/^\w+: /.test(event) && / 5\d\d$/.test(event) && !this.ignores(event));
    return [...this.observer.errors.exceptions, ...failed];
  }

  mail(): Promise<Mail[]> {
    return this.source.mail();
  }

  async mailTo(address: string, pattern: RegExp): Promise<Mail[]> {
    return (await this.source.mail()).filter(
      (mail) => isMailTo(mail, address) && pattern.test(`${mail.subject}\n${mail.text}`),
    );
  }

  /** Waits for the newest mail to this address whose subject or text matches. */
  async expectMail(address: string, pattern: RegExp): Promise<Mail> {
    const timeoutMs = Math.min(MAIL_TIMEOUT_MS, 2 * this.source.actionTimeoutMs);
    const mail = await waitForMail(
      () => this.mailTo(address, pattern),
      () => true,
      timeoutMs,
    );
    if (mail) return mail;
    throw new Error(`No mail to ${address} matches ${pattern}. ${describeMail(await this.source.mail())}`);
  }

  /** The path of the first link of such a mail that matches and leads to the app. */
  async mailLink(address: string, pattern: RegExp, link: RegExp): Promise<string> {
    const { links } = await this.expectMail(address, pattern);
    const found = links.find((each) => link.test(each) && isOnApp(each, this.source.origin));
    if (found) return shortAddress(found, this.source.origin).replace(/^\/*/, '/');
    throw new Error(`The mail has no link to the app that matches ${link}. Its links: ${links.join(' ') || 'none'}`);
  }

  async close(): Promise<void> {
    const ofUsers = [...this.pages].filter(([user]) => !isVisitor(user));
    const givenBack = Promise.allSettled(
      ofUsers.map(async ([user, page]) => this.source.giveBack(user, await readState(page, this.source.origin))),
    );
    // A page that hangs, or has a dialog open, never gives its state.
    await Promise.race([givenBack, sleep(this.source.actionTimeoutMs, undefined, { ref: false })]);
    await Promise.allSettled([...this.#headers.keys()].map((context) => context.close()));
  }
}
