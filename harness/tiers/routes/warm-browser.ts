import type { Smoke } from '../../spec/schemas/smoke.js';
import { Abort } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { reroutingArguments } from '../chain/rerouting.js';
import { requireValidSelectors, startChromium, type Chromium } from './chromium.js';

/** The run's own browser. It shows which Chromium starts, validates selectors, and serves the judge. */
export class WarmBrowser {
  #chromium: Promise<Chromium> | undefined;
  #isClosed = false;
  #rerouting = '';
  readonly #validSelectors = new Set<string>();

  /** Starts it again if it has died, as it does when an agent ends every browser on the machine, or for a new ledger. */
  get(env: Environment): Promise<Chromium> {
    if (this.#isClosed) return Promise.reject(new Abort('cancelled', 'The run has ended.'));
    const start = (): Promise<Chromium> => startChromium(env);
    const [before, rerouting] = [this.#rerouting, reroutingArguments(env).join()];
    this.#rerouting = rerouting;
    const reuse = async (last: Chromium): Promise<Chromium> => {
      if (rerouting !== before) await last.browser.close();
      return last.browser.isConnected() ? last : start();
    };
    return (this.#chromium = this.#chromium?.then(reuse, start) ?? start());
  }

  async prepare(smoke: Smoke, env: Environment): Promise<void> {
    const selectors = smoke.routes.flatMap(({ assertions }) => assertions.selectors);
    const { browser } = await this.get(env);
    if (selectors.every((selector) => this.#validSelectors.has(selector))) return;
    const page = await browser.newPage();
    await requireValidSelectors(smoke, page).finally(() => page.close());
    for (const selector of selectors) this.#validSelectors.add(selector);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#chromium)?.browser.close();
  }
}
