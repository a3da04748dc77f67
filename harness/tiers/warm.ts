import { hasJudge } from '../spec/resources/recordings.js';
import type { Spec } from '../spec/spec.js';
import { loginScripts, usersWithLogin, usersWithSavedLogin } from '../spec/users.js';
import type { Environment } from '../system/environment.js';
import { KeptServer } from './routes/kept-server.js';
import { WarmBrowser } from './routes/warm-browser.js';
import { WarmRunner } from './routes/warm-runner.js';
import { loadLoginScript } from './users/login-script.js';
import { SavedLogin } from './users/saved-login.js';

export function needsBrowser(spec: Spec): boolean {
  const uses = [spec.smoke?.routes ?? [], spec.tests.playwright, usersWithLogin(spec)];
  return spec.smoke !== undefined && (uses.flat().length > 0 || hasJudge(spec));
}

/** What is slow to start, kept from one validation to the next. No result is kept here. */
export class Warm {
  readonly browser = new WarmBrowser();
  readonly routes = new WarmRunner(this.browser);
  readonly server: KeptServer;

  constructor({ keepsServer = false }: { keepsServer?: boolean } = {}) {
    this.server = new KeptServer(keepsServer);
  }

  /** Starts the browser if the spec needs one. Rejects if there is none, or for a selector or login that cannot work. */
  async prepare(spec: Spec, env: Environment): Promise<void> {
    for (const user of usersWithSavedLogin(spec)) new SavedLogin(spec, user, env).read();
    await Promise.all([
      needsBrowser(spec) && this.browser.prepare(spec.smoke!, env),
      ...loginScripts(spec).map(loadLoginScript),
    ]);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.server.stop(), this.routes.stop(), this.browser.close()]);
  }
}
