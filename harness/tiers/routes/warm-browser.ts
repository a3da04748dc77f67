import { availableParallelism } from 'node:os';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { Abort } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import { requireValidSelectors, startChromium, type Chromium } from './chromium.js';
import { Tab } from './tab.js';

/** Opening a tab costs as much as visiting a few routes. */
const ROUTES_PER_TAB = 4;
const RESTOCK_AFTER_MS = 1000;

/** How many routes are visited at once. Much of a visit is waiting, so even two cores gain from two. */
export function lanesFor({ routes }: Smoke): number {
  return Math.min(Math.ceil(routes.length / ROUTES_PER_TAB), availableParallelism(), 4);
}

/** A run's one browser, and tabs that were opened ahead of need and have shown no page yet. */
export class WarmBrowser {
  #chromium: Promise<Chromium> | undefined;
  #spares: Promise<Tab | undefined>[] = [];
  #isClosed = false;
  readonly #validSelectors = new Set<string>();

  /** Starts it again if it has died, as it does when an agent ends every browser on the machine. */
  get(env: Environment): Promise<Chromium> {
    if (this.#isClosed) return Promise.reject(new Abort('cancelled', 'The run has ended.'));
    const start = (): Promise<Chromium> => startChromium(env);
    return (this.#chromium =
      this.#chromium?.then((last) => (last.browser.isConnected() ? last : start()), start) ?? start());
  }

  async prepare(smoke: Smoke, env: Environment): Promise<void> {
    const isKnown = (selector: string): boolean => this.#validSelectors.has(selector);
    const selectors = smoke.routes.flatMap(({ assertions }) => assertions.selectors);
    await this.get(env);
    if (!selectors.every(isKnown)) {
      const tab = await this.takeTab(env);
      this.#spares.push(Promise.resolve(tab));
      await requireValidSelectors(smoke, tab.page);
      for (const selector of selectors) this.#validSelectors.add(selector);
    }
    this.#stock(smoke, env);
  }

  /** After a round. If it was the run's last, the browser is closed before any time is spent on this. */
  restock(smoke: Smoke, env: Environment): void {
    setTimeout(() => this.#stock(smoke, env), RESTOCK_AFTER_MS).unref();
  }

  /** The caller closes it. */
  async takeTab(env: Environment): Promise<Tab> {
    for (let spare; (spare = this.#spares.shift());) {
      const tab = await spare;
      if (await tab?.responds()) return tab!;
      await tab?.close();
    }
    return this.#openTab(env);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#chromium)?.browser.close();
  }

  #stock(smoke: Smoke, env: Environment): void {
    while (this.#spares.length < lanesFor(smoke)) this.#spares.push(this.#openTab(env).catch(() => undefined));
  }

  async #openTab(env: Environment): Promise<Tab> {
    return Tab.open((await this.get(env)).browser);
  }
}
