import { isDeepStrictEqual } from 'node:util';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure } from '../../system/abort.js';
import type { ProcessOptions } from '../../system/process.js';
import { workersFor } from '../workers.js';
import { mayOverlap } from './checks.js';
import { RouteRunner } from './runner.js';
import type { VisitAnswer, VisitOrder } from './visit/order.js';
import type { WarmBrowser } from './warm-browser.js';

const MAX_TRIES = 3;

type Options = Pick<ProcessOptions, 'env' | 'redactor'>;

export function workersForRoutes(smoke: Smoke): number {
  return workersFor(smoke.routes.filter((route) => mayOverlap(route, smoke)).length, smoke);
}

/** The routes' runner. It is started ahead of need, serves every tree, and is replaced if it dies. */
export class WarmRunner {
  #current: Promise<RouteRunner | undefined> = Promise.resolve(undefined);

  constructor(private readonly browser: WarmBrowser) {}

  start(smoke: Smoke | undefined, options: Options): void {
    // The first visit meets the same error.
    if (smoke?.routes.length) this.#get(workersForRoutes(smoke), options).catch(() => {});
  }

  /** Gives undefined if the signal fires. */
  async visit(
    order: VisitOrder,
    host: Options & { signal: AbortSignal },
    onQuiet?: () => void,
  ): Promise<VisitAnswer | undefined> {
    for (let tries = 1; ; tries++) {
      const runner = await this.#get(workersForRoutes(order.app.smoke), host);
      const answer = await runner.visit(order, host.signal, onQuiet);
      if (answer || host.signal.aborted) return answer;
      await runner.close();
      if (tries < MAX_TRIES) continue;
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
