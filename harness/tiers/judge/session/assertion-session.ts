import path from 'node:path';
import type { Page } from '@playwright/test';
import type { Verification } from '../../../model/results.js';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import { clip, plain, slug } from '../../../system/text.js';
import { showsKey } from '../../chain/exposure.js';
import { newUniqueValue, type AppUnderTest } from '../app-under-test.js';
import { Code, ToolError } from '../steps/code.js';
import { STEP_TIMEOUT_MS, stepRunner, type Step, type StepRunner } from '../steps/step.js';
import { connectPlaywrightMcp, type BrowserTools } from '../tools/playwright-mcp.js';

const REF = /^(f\d+)?e\d+$/;

/** The judge's work on one assertion, from a fresh page to its verdict. */
export class AssertionSession {
  readonly steps: Step[] = [];
  readonly verifications: Verification[] = [];
  readonly startedAt = new Date().toISOString();
  /** Whether the judge has taken a screenshot of the app. */
  sawScreenshot = false;
  /** An open dialog blocks the page, and whatever is asked of it would hang or fail. */
  hasOpenDialog = false;
  hasOpenFileChooser = false;
  /** Whether the judge has tried to use the app, even in vain. */
  hasTried = false;

  private constructor(
    readonly app: AppUnderTest,
    readonly assertion: Assertion,
    readonly page: Page,
    readonly code: Code,
    readonly run: StepRunner,
    readonly browser: BrowserTools,
  ) {
    page.on('dialog', () => (this.hasOpenDialog = true));
    page.on('filechooser', () => (this.hasOpenFileChooser = true));
  }

  static async start(app: AppUnderTest, assertion: Assertion): Promise<AssertionSession> {
    const page = await app.freshPage(assertion);
    const code = new Code(newUniqueValue());
    const browser = await connectPlaywrightMcp(page, path.join(app.context.logs, 'judge'));
    const run = await stepRunner(page, code.unique, app.context.tree.folder);
    return new AssertionSession(app, assertion, page, code, run, browser);
  }

  get isOnApp(): boolean {
    return this.page.url().startsWith(`${this.app.origin}/`);
  }

  requireOnApp(): void {
    if (!this.isOnApp)
      throw new ToolError(`The page is at ${this.page.url()}, not on the app. Navigate to ${this.app.origin} first.`);
  }

  /** The path of an address on the app's own origin. `data:`, `javascript:` and other sites are refused. */
  pathOf(address: string): string {
    const url = URL.canParse(address, this.app.origin) ? new URL(address, this.app.origin) : undefined;
    if (url?.href.startsWith(`${this.app.origin}/`) && !url.pathname.startsWith('//'))
      return url.href.slice(url.origin.length);
    throw new ToolError(`Only the app at ${this.app.origin} may be opened.`);
  }

  /** A target as code that will find it again. */
  async locator(target: string): Promise<string> {
    try {
      const source = REF.test(target) ? String(await this.page.locator(`aria-ref=${target}`).normalize()) : target;
      const code = this.code.locator(source);
      await this.run(`await ${code}.count();`);
      return code;
    } catch (error) {
      throw new ToolError(
        `${target} cannot be used (take a new snapshot if it is a ref): ${messageOf(error).split('\n')[0]}`,
      );
    }
  }

  /** As `locator`, for what must be a single element. Naming several is the judge's mistake, not the app's. */
  async element(target: string): Promise<string> {
    const code = await this.locator(target);
    const matches = Number(await this.run(`return ${code}.count();`));
    if (matches > 1) throw new ToolError(`${target} matches ${matches} elements. Name one, or use verify_count.`);
    return code;
  }

  /** As `element`, for reading a text. Found by that very text, it would be "right" wherever on the page it stood. */
  async textElement(target: string): Promise<string> {
    const code = await this.element(target);
    if (!REF.test(target)) return code;
    const { id, text } = await this.page.locator(`aria-ref=${target}`).evaluate((element) => ({
      id: element.id,
      text: (element.textContent ?? '').replace(/\s+/g, ' '),
    }));
    const isCircular = [...code.matchAll(/(getByText\(|name: |hasText: )("(?:[^"\\]|\\.)*")/g)].some(
      ([, how, literal = '']) => {
        const words = String(JSON.parse(literal));
        return text.includes(words) && (how !== 'name: ' || /\d/.test(words));
      },
    );
    if (!isCircular || code.includes('unique')) return code;
    if (/^[a-z][\w-]*$/i.test(id)) return this.element(`#${id}`);
    throw new ToolError(
      `${target} can be found again only by its own text. Name it by what is around it, as in getByRole('row', { name: 'Alice' }).getByRole('cell').last(), or use verify_state if only its presence matters.`,
    );
  }

  async verify(step: Step, isOfPage: boolean): Promise<Verification> {
    const verification = await this.run(step.code).then(
      () => ({ code: step.code, held: true }),
      (error: unknown) => ({
        code: step.code,
        held: false,
        observed: clip(plain(messageOf(error)).split('\nCall log:')[0]!.trim(), 2000),
      }),
    );
    // The page may have left while the verification waited.
    if (isOfPage) this.requireOnApp();
    this.verifications.push(verification);
    if (verification.held) this.steps.push(step);
    return verification;
  }

  /** A picture cannot be masked, so none is taken of a page that shows the key, or that cannot be read. */
  async allowsScreenshot(): Promise<boolean> {
    const { chain } = this.app.context;
    if (!chain) return true;
    const snapshot = this.page.locator(':root').ariaSnapshot({ timeout: STEP_TIMEOUT_MS });
    return snapshot.then((text) => !showsKey(chain, text)).catch(() => false);
  }

  async screenshot(): Promise<string | undefined> {
    const file = path.join(this.app.context.logs, 'judge', `${slug(this.assertion.id)}-${this.code.unique}.png`);
    if (!this.isOnApp || !(await this.allowsScreenshot())) return undefined;
    return (await this.page.screenshot({ path: file }).catch(() => undefined)) && file;
  }

  async close(): Promise<void> {
    await this.browser.close();
    await Promise.allSettled([this.page.context().close()]);
  }
}
