import path from 'node:path';
import { failed, notRun, outcomeOf, type Defect, type Outcome } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Route, Smoke } from '../../spec/schemas/smoke.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import { plain, slug } from '../../system/text.js';
import type { Wallet } from '../chain/exposure.js';
import type { TierContext } from '../tier.js';
import { accessibilityDefect } from './accessibility.js';
import { DESKTOP, PHONE, routeId, wants } from './checks.js';
import { EVIDENCE_MS, keepEvidence } from './evidence.js';
import { gradeRoute, isOnApp, resultOf } from './grade.js';
import { phoneDefect } from './phone.js';
import type { Tab } from './tab.js';
import { look, type Sight } from './visit.js';
import { within } from './within.js';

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

/** One load of a route. */
interface Load {
  route: Route;
  isLast: boolean;
  /** The check that fails if the page hangs. */
  kind: 'render' | 'phone';
  grade(tab: Tab, sight: Sight): Promise<Outcome[]>;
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
    let isShown = false;
    const extra = async (kind: string, inspect: () => Promise<Defect | undefined>): Promise<Outcome> => {
      const startedAt = performance.now();
      if (!isShown) return notRun(routeId(route, kind), `${route.path} did not render`);
      return outcomeOf(routeId(route, kind), await inspect(), performance.now() - startedAt);
    };
    const visit = await this.#load({
      route,
      isLast,
      kind: 'render',
      async grade(tab, sight): Promise<Outcome[]> {
        isShown = isOnApp(sight) && sight.text.length >= smoke.defaults.minBodyTextLength;
        const outcomes = gradeRoute(sight, route, smoke);
        if (!wants('accessibility', route, smoke)) return outcomes;
        return [...outcomes, await extra('accessibility', () => accessibilityDefect(tab, route.path))];
      },
    });
    if (!visit?.route || !wants('phone', route, smoke)) return visit;
    if (!isShown) return { ...visit, outcomes: [...visit.outcomes, await extra('phone', async () => undefined)] };
    const onPhone = await this.#load({
      // A phone may show other things than a desktop, so they are not waited for.
      route: { ...route, assertions: { visibleText: [], selectors: [] } },
      isLast,
      kind: 'phone',
      grade: async (tab, sight) => [await extra('phone', () => phoneDefect(tab, sight, route, smoke))],
    });
    return onPhone && { ...visit, outcomes: [...visit.outcomes, ...onPhone.outcomes] };
  }

  async close(): Promise<void> {
    const tab = this.#tab;
    this.#tab = undefined;
    await tab?.close();
  }

  async #load(load: Load): Promise<Visit | undefined> {
    const { route, kind } = load;
    const { artifacts, routes } = this.app.smoke;
    const tab = await this.#emptyTab();
    const visit = await this.#inspect(tab, load);
    if (!visit?.outcomes.some(failed)) {
      if (artifacts.traces)
        await within(EVIDENCE_MS, this.context.signal, tab.context.tracing.stop()).catch(() => tab.spoil());
      return visit;
    }
    const name = `${routes.findIndex((each) => each.name === route.name) + 1}-${slug(route.name)}`;
    const folder = path.join(this.context.logs, 'routes', name, kind === 'phone' ? kind : '');
    const attachments = await keepEvidence(tab, { folder, artifacts, seen: visit.route }, this.context);
    return { ...visit, outcomes: visit.outcomes.map((each) => (failed(each) ? { ...each, attachments } : each)) };
  }

  async #inspect(tab: Tab, { route, isLast, kind, grade }: Load): Promise<Visit | undefined> {
    const { smoke } = this.app;
    const url = `${this.app.url.replace(/\/$/, '')}/${route.path.replace(/^\//, '')}`;
    const startedAt = performance.now();
    const work = async (): Promise<Visit | undefined> => {
      await tab.resize(kind === 'phone' ? PHONE : DESKTOP);
      if (smoke.artifacts.traces) await tab.context.tracing.start({ title: route.path, snapshots: true });
      const sight = await look(tab, { url, route, smoke, isLast });
      return sight && { outcomes: await grade(tab, sight), route: resultOf(sight, route, smoke) };
    };
    // The longest that all the waits of one load can add up to, and time to inspect it.
    const limitMs = 3 * smoke.defaults.timeoutMs + smoke.defaults.hydrationTimeoutMs + 15_000;
    try {
      return await within(limitMs, this.context.signal, work());
    } catch (error) {
      this.context.signal.throwIfAborted();
      tab.spoil();
      if (tab.context.browser()?.isConnected()) {
        const defect = {
          message: `${route.path} hung or crashed the browser's page.`,
          details: plain(messageOf(error)),
        };
        return { outcomes: [outcomeOf(routeId(route, kind), defect, performance.now() - startedAt)] };
      }
      if (!isLast) return undefined;
      throw infrastructure(`Chromium died again and again on ${route.path}.`, 'Check free memory.', messageOf(error));
    }
  }

  async #emptyTab(): Promise<Tab> {
    const { warm, env, signal } = this.context;
    for (let tries = 0; tries < 3; tries++) {
      const tab = (this.#tab ??= await warm.browser.takeTab(env));
      if (await within(EVIDENCE_MS, signal, tab.empty(this.app.url, this.app.wallet)).catch(() => false)) return tab;
      signal.throwIfAborted();
      await this.close();
    }
    throw infrastructure('Chromium does not give a working page.', 'Check free memory.');
  }
}
