import { PlaywrightRun, type RunOptions } from '../../browser/runner/run.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { allowedArtifacts, type Wallet } from '../provisions.js';
import { distinctRoutes, wants } from './checks.js';
import type { WarmBrowser } from './warm-browser.js';

type Options = Pick<RunOptions, 'env' | 'redactor'> & { wallet?: Wallet };

/** The routes' runner, started ahead of need: its worker opens a browser and a page, and waits for the server. */
export class StandbyRunner {
  #next: { key: string; run: Promise<PlaywrightRun> } | undefined;

  /** With `restarts`, as in watch mode, each runner that has finished is replaced at once. */
  constructor(
    private readonly browser: WarmBrowser,
    readonly restarts: boolean,
  ) {}

  start(smoke: Smoke | undefined, { env, redactor, wallet }: Options): void {
    if (!smoke?.routes.length) return;
    const routes = distinctRoutes(smoke).map((route) => ({ phone: wants('phone', route, smoke) }));
    const job = { project: 'routes', routes, artifacts: allowedArtifacts(wallet, smoke) } as const;
    const key = JSON.stringify([job, env.HARNESS_HOST_RULES]);
    if (this.#next?.key === key) return;
    const run = this.stop()
      .then(() => this.browser.launchOptions(env))
      .then((launch) => new PlaywrightRun({ ...job, launch }, { env, redactor }));
    const next = (this.#next = { key, run });
    run.catch(() => (next.key = ''));
  }

  /** The caller closes it. */
  take(smoke: Smoke, options: Options): Promise<PlaywrightRun> {
    this.start(smoke, options);
    const { run } = this.#next!;
    this.#next = undefined;
    return run;
  }

  async stop(): Promise<void> {
    const next = this.#next;
    this.#next = undefined;
    await next?.run.then((run) => run.close()).catch(() => {});
  }
}
