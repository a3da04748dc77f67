import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { BrowserContext, Page } from '@playwright/test';
import type { Defect } from '../../model/check.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { getsWallet } from '../../spec/signer.js';
import { infrastructure } from '../../system/abort.js';
import { describeEnd, exitCodeOf, runProcess, shell } from '../../system/process.js';
import { fillPlaceholders } from '../../system/text.js';
import { walletFor, type Wallet } from '../chain/exposure.js';
import type { DevServer } from '../routes/dev-server.js';
import type { TierContext } from '../tier.js';

export function newUniqueValue(): string {
  return `u${randomBytes(5).toString('hex')}`;
}

/** The live app, and a browser in which every visit starts afresh. */
export class AppUnderTest {
  readonly #opened: BrowserContext[] = [];

  constructor(
    readonly context: TierContext,
    readonly server: DevServer,
  ) {
    server.wasActedOn = true;
  }

  get origin(): string {
    return new URL(this.server.url).origin;
  }

  get navigationTimeoutMs(): number {
    return this.context.spec.smoke?.defaults.timeoutMs ?? 30_000;
  }

  /** The spec's command that puts the server's state back, ready to run in the workspace. */
  get resetCommand(): { command: string; timeoutMs: number } | undefined {
    const { reset } = this.context.spec.semantic;
    const values = { url: this.origin, port: String(this.server.port) };
    return reset && { command: fillPlaceholders(reset.command, values), timeoutMs: reset.timeoutMs };
  }

  async reset(): Promise<Defect | undefined> {
    if (!this.resetCommand) return undefined;
    const { command, timeoutMs } = this.resetCommand;
    const { env, redactor, signal, tree, logs } = this.context;
    const log = path.join(logs, 'reset.log');
    const result = await runProcess({ argv: shell(command), cwd: tree.folder, env, redactor, signal, timeoutMs, log });
    return exitCodeOf(result) === 0
      ? undefined
      : { message: `The reset command \`${command}\` ${describeEnd(result)}.`, details: result.output };
  }

  /** A page in a browser context of its own, after the server's state was reset. Close its context when done. */
  async freshPage(assertion: Assertion): Promise<Page> {
    const defect = await this.reset();
    if (defect)
      throw infrastructure(defect.message, 'It worked before, so it must be made safe to repeat.', defect.details);
    const { chain, spec } = this.context;
    if (!chain || !getsWallet(spec, assertion)) return this.pageFor(this.origin);
    await chain.topUp();
    return this.pageFor(this.origin, walletFor(chain, this.origin));
  }

  async pageFor(baseURL: string, storageState?: Wallet): Promise<Page> {
    const { browser } = await this.context.warm.browser.get(this.context.env);
    const context = await browser.newContext({
      baseURL,
      storageState,
      ignoreHTTPSErrors: true,
      acceptDownloads: false,
    });
    this.#opened.push(context);
    context.setDefaultNavigationTimeout(this.navigationTimeoutMs);
    const page = await context.newPage();
    page.setDefaultNavigationTimeout(this.navigationTimeoutMs);
    return page;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#opened.map((context) => context.close()));
  }
}
