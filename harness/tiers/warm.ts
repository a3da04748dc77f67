import { hasJudge } from '../spec/resources/recordings.js';
import type { Spec } from '../spec/spec.js';
import type { Environment } from '../system/environment.js';
import { KeptServer } from './routes/kept-server.js';
import { StandbyRunner } from './routes/playwright/standby.js';
import { WarmBrowser } from './routes/warm-browser.js';

/** What is slow to start, kept from one validation to the next. No result is kept here. */
export class Warm {
  readonly browser = new WarmBrowser();
  readonly routes: StandbyRunner;
  readonly server: KeptServer;

  constructor({ keepsServer = false }: { keepsServer?: boolean } = {}) {
    this.routes = new StandbyRunner(this.browser, keepsServer);
    this.server = new KeptServer(keepsServer);
  }

  /** Starts the browser if the spec needs one. Rejects if there is none, or if it refuses one of the spec's selectors. */
  async prepare(spec: Spec, env: Environment): Promise<void> {
    const { smoke } = spec;
    if (smoke && (smoke.routes.length + spec.tests.playwright.length > 0 || hasJudge(spec)))
      await this.browser.prepare(smoke, env);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.server.stop(), this.routes.stop(), this.browser.close()]);
  }
}
