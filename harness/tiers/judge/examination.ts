import path from 'node:path';
import type { Page } from '@playwright/test';
import type { Verification } from '../../model/results.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { messageOf } from '../../system/abort.js';
import { clip, plain, slug } from '../../system/text.js';
import { Code, ToolError } from './code.js';
import { connectPlaywrightMcp, type BrowserTools } from './playwright-mcp.js';
import { mayPhotograph } from './signer.js';
import { newUniqueValue, type Stage } from './stage.js';
import { stepRunner, type Step, type StepRunner } from './steps.js';

const REF = /^(f\d+)?e\d+$/;

/** The judge's work on one assertion, from a fresh page to its verdict. */
export class Examination {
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
    readonly stage: Stage,
    readonly assertion: Assertion,
    readonly page: Page,
    readonly code: Code,
    readonly run: StepRunner,
    readonly browser: BrowserTools,
  ) {
    page.on('dialog', () => (this.hasOpenDialog = true));
    page.on('filechooser', () => (this.hasOpenFileChooser = true));
  }

  static async start(stage: Stage, assertion: Assertion): Promise<Examination> {
    const page = await stage.freshPage(assertion);
    const code = new Code(newUniqueValue());
    const browser = await connectPlaywrightMcp(page, path.join(stage.context.logs, 'judge'));
    return new Examination(
      stage,
      assertion,
      page,
      code,
      await stepRunner(page, code.unique, stage.context.tree.folder),
      browser,
    );
  }

  get isOnApp(): boolean {
    return this.page.url().startsWith(`${this.stage.origin}/`);
  }

  requireOnApp(): void {
    if (!this.isOnApp)
      throw new ToolError(`The page is at ${this.page.url()}, not on the app. Navigate to ${this.stage.origin} first.`);
  }

  /** The path of an address on the app's own origin. `data:`, `javascript:` and other sites are refused. */
  pathOf(address: string): string {
    const url = URL.canParse(address, this.stage.origin) ? new URL(address, this.stage.origin) : undefined;
    if (url?.href.startsWith(`${this.stage.origin}/`) && !url.pathname.startsWith('//'))
      return url.href.slice(url.origin.length);
    throw new ToolError(`Only the app at ${this.stage.origin} may be opened.`);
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
  async holder(target: string): Promise<string> {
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

  async screenshot(): Promise<string | undefined> {
    const file = path.join(this.stage.context.logs, 'judge', `${slug(this.assertion.id)}-${this.code.unique}.png`);
    return this.isOnApp && (await mayPhotograph(this.page, this.stage.context.chain))
      ? this.page.screenshot({ path: file }).then(
          () => file,
          () => undefined,
        )
      : undefined;
  }

  async close(): Promise<void> {
    await this.browser.close();
    await this.page
      .context()
      .close()
      .catch(() => {});
  }
}
