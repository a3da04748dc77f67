import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Dialog, Page } from '@playwright/test';
import type { Verification } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import { clip, plain } from '../../../system/text.js';
import { wantsPictures } from '../../evidence/picture.js';
import { newUniqueValue, type AppUnderTest } from '../app-under-test.js';
import { AppValues, literalsIn } from '../steps/app-values.js';
import { Code, ToolError } from '../steps/code.js';
import { replayCode, STEP_TIMEOUT_MS, stepRunner, type Step, type StepRunner } from '../steps/step.js';
import type { StepSupport } from '../steps/support.js';
import { Target } from '../steps/target.js';
import { connectPlaywrightMcp, type BrowserTools } from '../tools/playwright-mcp.js';
import { LoginSteps } from './login-steps.js';

const REF = /^(f\d+)?e\d+$/;

/** The judge's work on one assertion, from a fresh page to its verdict. */
export class AssertionSession {
  readonly steps: Step[] = [];
  readonly verifications: Verification[] = [];
  /** The steps that led to the last verification that failed, and that one. */
  failure: { steps: Step[]; observed: string } | undefined;
  readonly startedAt = new Date().toISOString();
  /** Whether the judge has taken a screenshot of the app. */
  sawScreenshot = false;
  /** An open dialog, as `confirm: Sure?`. It blocks the page, and whatever is asked of that would hang or fail. */
  dialog: string | undefined;
  /** The wait for the last action's effects, which a dialog holds up. */
  settling: Promise<unknown> = Promise.resolve();
  /** Whether the page may have changed since the judge was last told of it. */
  hasActed = false;
  /** Why each step that went wrong is missing from `steps`, by its name and arguments. */
  readonly gaps = new Map<string, string>();
  isListUnfinished = false;
  /** The addresses that the judge itself asked for, as `DELETE /notes/7 404`. */
  readonly requests: string[] = [];
  hasOpenFileChooser = false;
  /** Whether the judge has tried to use the app, even in vain. */
  hasTried = false;
  /** The last snapshot of each page that the judge was given. */
  readonly snapshots = new WeakMap<Page, string>();
  readonly logins = new LoginSteps();
  readonly #browsers = new Map<BrowserContext, Promise<BrowserTools>>();
  readonly #appValues: AppValues;
  #onDialog = (): void => {};

  private constructor(
    readonly app: AppUnderTest,
    readonly assertion: Assertion,
    readonly support: StepSupport,
    readonly code: Code,
    private readonly runner: StepRunner,
  ) {
    const watchPage = (page: Page): void => void page.on('filechooser', () => (this.hasOpenFileChooser = true));
    watchPage(support.first);
    const noteDialog = (dialog: Dialog): void => {
      this.dialog = `${dialog.type()}: ${dialog.message()}`;
      this.#onDialog();
    };
    support.eachContext((context) => context.on('dialog', noteDialog).on('page', watchPage));
    this.#appValues = new AppValues(support);
  }

  static async start(app: AppUnderTest, assertion: Assertion): Promise<AssertionSession> {
    const support = await app.freshVisit(assertion, wantsPictures(app.context));
    const code = new Code(newUniqueValue());
    const runner = await stepRunner(support.first, code.unique, app.context.tree.folder);
    const session = new AssertionSession(app, assertion, support, code, runner);
    await session.switchUser(assertion.as).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  get page(): Page {
    return this.runner.page;
  }

  run(code: string): Promise<unknown> {
    return this.runner.run(code);
  }

  step(kind: Step['kind'], words: string, code: string, more?: Partial<Step>): Step {
    const copied = literalsIn(code).filter((literal) => this.#appValues.has(literal));
    return { kind, code, text: this.code.name(words), copied, ...more };
  }

  /** Waits for the work, unless a dialog holds it up. */
  async untilDialog(work: Promise<unknown>): Promise<void> {
    work.catch(() => {});
    if (!this.dialog) await Promise.race([work, new Promise<void>((resolve) => (this.#onDialog = resolve))]);
  }

  async readAppValues(): Promise<void> {
    if (!this.dialog)
      await this.untilDialog(
        Promise.race([this.#appValues.read(this.runner), sleep(STEP_TIMEOUT_MS, undefined, { ref: false })]),
      );
  }

  /** With no user, it stays who it is. */
  async switchUser(user: string | undefined): Promise<void> {
    if (user !== undefined) {
      const code = `page = await harnessOf(page).pageOf(${JSON.stringify(user)});`;
      const step = this.step(
        'move',
        `switched to ${user ? `the user ${user}` : 'a visitor who is not logged in'}`,
        code,
      );
      await this.run(replayCode(step));
      this.steps.push(step);
    }
    await this.followPage();
  }

  /** Points Playwright MCP at the page that the steps are on. */
  async followPage(): Promise<void> {
    await this.callBrowser('browser_tabs', { action: 'select', index: this.page.context().pages().indexOf(this.page) });
  }

  /** Each user has a Playwright MCP of their own. */
  async callBrowser(name: string, args: object): ReturnType<BrowserTools['call']> {
    const context = this.page.context();
    if (!this.#browsers.has(context))
      this.#browsers.set(context, connectPlaywrightMcp(this.page, path.join(this.app.context.logs, 'judge')));
    return (await this.#browsers.get(context)!).call(name, args);
  }

  get isOnApp(): boolean {
    return this.page.url().startsWith(`${this.app.origin}/`);
  }

  requireOnApp(): void {
    if (!this.isOnApp)
      throw new ToolError(`The page is at ${this.page.url()}, not on the app. Navigate to ${this.app.origin} first.`);
  }

  /** The path of an address on the app's own origin. `data:`, `javascript:` and other sites are refused. */
  pathOf(given: string): string {
    const address = this.code.filled(given);
    const unknown = /\{\{\w+\}\}/.exec(address);
    if (unknown) throw new ToolError(`${unknown[0]} has no value. Use keep_value first.`);
    const url = URL.canParse(address, this.app.origin) ? new URL(address, this.app.origin) : undefined;
    if (url?.href.startsWith(`${this.app.origin}/`) && !url.pathname.startsWith('//'))
      return url.href.slice(url.origin.length);
    throw new ToolError(`Only the app at ${this.app.origin} may be opened.`);
  }

  /** Such an address as code. A kept value in it may be a path, or a whole address. */
  pathCode(address: string): string {
    const own = this.pathOf(address);
    return this.code.filled(address) === address ? this.code.value(own) : `pathIn(${this.code.value(address)})`;
  }

  /** A target as code that will find it again. */
  async locator(target: string): Promise<Target> {
    try {
      const source = REF.test(target) ? String(await this.page.locator(`aria-ref=${target}`).normalize()) : target;
      const code = this.code.locator(source);
      await this.run(`await ${code}.count();`);
      return new Target(code, source);
    } catch (error) {
      throw new ToolError(
        `${target} cannot be used (take a new snapshot if it is a ref): ${messageOf(error).split('\n')[0]}`,
      );
    }
  }

  /** As `locator`, for what must be a single element. Naming several is the judge's mistake, not the app's. */
  async element(target: string): Promise<Target> {
    const all = await this.locator(target);
    const countOf = async (some: Target): Promise<number> => Number(await this.run(`return ${some}.count();`));
    if ((await countOf(all)) <= 1) return all;
    const visible = new Target(`${all}.filter({ visible: true })`, all.source);
    const matches = await countOf(visible);
    if (matches > 1) throw new ToolError(`${target} matches ${matches} elements. Name one, or use verify_count.`);
    return visible;
  }

  /** As `element`, for reading a text. Found by that very text, it would be "right" wherever on the page it stood. */
  async textElement(target: string): Promise<Target> {
    const found = await this.element(target);
    if (!REF.test(target)) return found;
    const { id, text } = await this.page.locator(`aria-ref=${target}`).evaluate((element) => ({
      id: element.id,
      text: (element.textContent ?? '').replace(/\s+/g, ' '),
    }));
    const isCircular = [...found.code.matchAll(/(getByText\(|name: |hasText: )("(?:[^"\\]|\\.)*")/g)].some(
      ([, how, literal = '']) => {
        const words = String(JSON.parse(literal));
        return text.includes(words) && (how !== 'name: ' || /\d/.test(words));
      },
    );
    if (!isCircular || found.code.includes('unique')) return found;
    if (/^[a-z][\w-]*$/i.test(id)) return this.element(`#${id}`);
    throw new ToolError(
      `${target} can be found again only by its own text. Name it by what is around it, as in getByRole('row', { name: 'Alice' }).getByRole('cell').last(), or use verify_state if only its presence matters.`,
    );
  }

  async verify(step: Step): Promise<Verification> {
    const verification = await this.#try(step);
    // The page may have left while the verification waited.
    if (step.readsPage && !this.isOnApp) this.support.steps.all.pop();
    if (step.readsPage) this.requireOnApp();
    this.verifications.push(verification);
    this.#keep(step, verification);
    return verification;
  }

  /** For a step that supports no pass by itself, and whose failure is evidence against the app. */
  async attempt(step: Step): Promise<Verification> {
    this.hasTried = true;
    const verification = await this.#try(step);
    if (!verification.held) this.verifications.push(verification);
    this.#keep(step, verification);
    return verification;
  }

  #keep(step: Step, { held, observed = '' }: Verification): void {
    if (held) this.steps.push(step);
    else this.failure = { steps: [...this.steps, step], observed };
  }

  #try(step: Step): Promise<Verification> {
    const { code } = step;
    return this.run(replayCode(step)).then(
      () => ({ code, held: true }),
      (error: unknown) => {
        const observed = this.app.context.redactor.redact(plain(messageOf(error))).split('\nCall log:')[0]!;
        return { code, held: false, observed: clip(observed.trim(), 2000) };
      },
    );
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#browsers.values()].map(async (browser) => (await browser).close()));
    await this.app.closeVisit(this.support);
  }
}
