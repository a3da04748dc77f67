import { availableParallelism } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure } from '../../system/abort.js';
import type { Host } from '../tier.js';
import { RouteRunner } from './runner.js';
import type { VisitAnswer, VisitOrder } from './visit/order.js';
import type { WarmBrowser } from './warm-browser.js';

const MAX_TRIES = 3;
/** Each has a Chromium, and all share one server. */
const MAX_WORKERS = 4;
/** A worker takes as long to start as this many visits. */
const ROUTES_FOR_A_WORKER = 4;

type Options = Pick<Host, 'env' | 'redactor'>;

/** Whether a visit needs nothing that another could change or learn from: no session, wallet, captured value or secret. */
export function onlyReads({ as, hidden }: Route, { defaults, requests }: Smoke): boolean {
  return as === undefined && !hidden && !defaults.requiresWallet && !requests?.length;
}

export function workersFor(smoke: Smoke): number {
  const worthwhile = Math.floor(smoke.routes.filter((route) => onlyReads(route, smoke)).length / ROUTES_FOR_A_WORKER);
  return smoke.workers ?? Math.max(1, Math.min(worthwhile, availableParallelism(), MAX_WORKERS));
}

/** The routes' runner. It is started ahead of need, serves every tree, and is replaced if it dies. */
export class WarmRunner {
  #current: Promise<RouteRunner | undefined> = Promise.resolve(undefined);

  constructor(private readonly browser: WarmBrowser) {}

  start(smoke: Smoke | undefined, options: Options): void {
    // The first visit meets the same error.
    if (smoke?.routes.length) this.#get(workersFor(smoke), options).catch(() => {});
  }

  /** Gives undefined if the signal fires. */
  async visit(order: VisitOrder, host: Host): Promise<VisitAnswer | undefined> {
    for (let tries = 1; ; tries++) {
      const runner = await this.#get(workersFor(order.app.smoke), host);
      const answer = await runner.visit(order, host.signal);
      if (answer || host.signal.aborted) return answer;
      if (tries < MAX_TRIES) continue;
      await runner.close();
      const message = `Playwright or Chromium died again and again on ${order.route.path}.`;
      throw infrastructure(message, 'Check free memory.', runner.output);
    }
  }

  async stop(): Promise<void> {
    await (await this.#current)?.close();
  }

  #get(workers: number, options: Options): Promise<RouteRunner> {
    const previous = this.#current;
    const next = previous.then(async (last) => {
      const launch = await this.browser.launchOptions(options.env);
      if (last?.isUsable && last.workers >= workers && isDeepStrictEqual(last.launch, launch)) return last;
      await last?.close();
      return new RouteRunner(workers, launch, options);
    });
    this.#current = next.catch(() => previous);
    return next;
  }
}
