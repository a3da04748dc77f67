import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, outcomeOf, type Attachment, type Outcome } from '../../spec/check.js';
import type { RouteResult } from '../../spec/results.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import { duration, plain, slug } from '../../system/text.js';
import { showsKey, type Wallet } from '../chain/exposure.js';
import type { TierContext } from '../tier.js';
import { routeChecks } from './checks.js';
import { gradeRoute } from './grade.js';
import type { Tab } from './tab.js';
import { look } from './visit.js';

const EVIDENCE_MS = 10_000;

export interface App {
  smoke: Smoke;
  url: string;
  wallet?: Wallet;
}

export interface Visit {
  outcomes: Outcome[];
  /** Absent if the page hung or crashed. */
  route?: RouteResult;
}

/** Visits one route after another in a tab. */
export class Lane {
  #tab: Tab | undefined;

  constructor(
    private readonly app: App,
    private readonly context: TierContext,
  ) {}

  /** Gives nothing if the visit was disturbed from outside, unless it `isLast`. */
  async visit(route: Route, isLast: boolean): Promise<Visit | undefined> {
    const { smoke } = this.app;
    const { timeoutMs, hydrationTimeoutMs } = smoke.defaults;
    const url = `${this.app.url.replace(/\/$/, '')}/${route.path.replace(/^\//, '')}`;
    const startedAt = performance.now();
    const tab = await this.#emptyTab(url);
    let visit: Visit;
    try {
      if (smoke.artifacts.traces) await tab.context.tracing.start({ title: route.path, snapshots: true });
      // The longest that all the waits of one visit can add up to.
      const limitMs = 3 * timeoutMs + hydrationTimeoutMs + 15_000;
      const sight = await this.#within(limitMs, look(tab.page, { url, route, smoke, isLast }));
      if (!sight) return void (await this.#within(EVIDENCE_MS, tab.context.tracing.stop()));
      visit = gradeRoute(sight, route, smoke);
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!tab.context.browser()?.isConnected()) {
        if (!isLast) return undefined;
        throw infrastructure(`Chromium died again and again on ${route.path}.`, 'Check free memory.', messageOf(error));
      }
      visit = { outcomes: [hung(route, smoke, error, performance.now() - startedAt)] };
    }
    const attachments = await this.#keepEvidence(tab, route, visit);
    if (!visit.route) await this.close();
    return { ...visit, outcomes: visit.outcomes.map((each) => (failed(each) ? { ...each, attachments } : each)) };
  }

  async close(): Promise<void> {
    const tab = this.#tab;
    this.#tab = undefined;
    await tab?.close();
  }

  async #emptyTab(url: string): Promise<Tab> {
    const { warm, env } = this.context;
    for (let tries = 0; tries < 3; tries++) {
      const tab = (this.#tab ??= await warm.browser.takeTab(env));
      if (await this.#within(EVIDENCE_MS, tab.empty(url, this.app.wallet)).catch(() => false)) return tab;
      this.context.signal.throwIfAborted();
      await this.close();
    }
    throw infrastructure('Chromium does not give a working page.', 'Check free memory.');
  }

  async #keepEvidence({ page, context }: Tab, route: Route, visit: Visit): Promise<Attachment[]> {
    const { artifacts, routes } = this.app.smoke;
    if (!visit.outcomes.some(failed)) {
      if (artifacts.traces) await this.#within(EVIDENCE_MS, context.tracing.stop()).catch(() => this.close());
      return [];
    }
    const folder = path.join(this.context.logs, 'routes', `${routes.indexOf(route) + 1}-${slug(route.name)}`);
    mkdirSync(folder, { recursive: true });
    const attachments: Attachment[] = [];
    const keep = async (name: string, file: string, write: (target: string) => Promise<unknown>): Promise<void> => {
      const target = path.join(folder, file);
      await this.#within(EVIDENCE_MS, write(target)).then(
        () => attachments.push({ name, path: target }),
        () => this.close(),
      );
    };
    const errors = this.context.redactor.redact(visit.route?.consoleErrors.join('\n') ?? '');
    if (artifacts.consoleErrors && errors)
      await keep('console', 'console.log', async (file) => writeFileSync(file, errors));
    if (artifacts.screenshots && visit.route && !(await this.#showsKey(page)))
      await keep('screenshot', 'screenshot.png', (file) => page.screenshot({ path: file }));
    if (artifacts.traces) await keep('trace', 'trace.zip', (file) => context.tracing.stop({ path: file }));
    return attachments;
  }

  /** A screenshot cannot be redacted. */
  async #showsKey(page: Tab['page']): Promise<boolean> {
    const { chain } = this.context;
    if (!chain) return false;
    const text = await page.ariaSnapshot({ mode: 'ai', timeout: EVIDENCE_MS }).catch(() => undefined);
    return text === undefined || showsKey(chain, text);
  }

  /** A page that is stuck in a loop answers nothing, ever. */
  async #within<Result>(limitMs: number, work: Promise<Result>): Promise<Result> {
    const finished = new AbortController();
    const signal = AbortSignal.any([this.context.signal, finished.signal]);
    const timeUp = sleep(limitMs, undefined, { signal }).then(() => {
      throw new Error(`It did not answer within ${duration(limitMs)}.`);
    });
    return Promise.race([work, timeUp]).finally(() => finished.abort());
  }
}

/** Nothing can be said of such a page but that it does not render. */
function hung(route: Route, smoke: Smoke, error: unknown, durationMs: number): Outcome {
  const { id } = routeChecks(route, smoke).find(({ kind }) => kind === 'render')!;
  const message = `${route.path} hung or crashed the browser's page.`;
  return outcomeOf(id, { message, details: plain(messageOf(error)) }, durationMs);
}
