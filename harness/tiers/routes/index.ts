import { holds, outcomeOf, settle, type Check } from '../../model/check.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { ListedSpec } from '../../spec/spec.js';
import { Abort } from '../../system/abort.js';
import { deployTier } from '../chain/deploy.js';
import { walletFor } from '../chain/exposure.js';
import { commandsTier } from '../commands/index.js';
import { failureIn, type Tier, type TierContext, type TierResult } from '../tier.js';
import { filesOfChecks } from '../user-tests/index.js';
import { routeChecks, SERVER_ID, type Visit } from './checks.js';
import type { DevServer } from './dev-server.js';
import { playwrightFiles, runPlaywrightFiles } from './user-files.js';
import { visitRoutes } from './visit-routes.js';

export const routesTier: Tier = {
  name: 'routes',
  title: 'Tier 2: browser',
  plan,

  blockedBy: failureIn(commandsTier, deployTier),

  retry(spec, failing): Partial<ListedSpec> {
    const { smoke } = spec;
    const fails = ({ id }: Check): boolean => failing.some((check) => check.id === id);
    const routes = smoke?.routes.filter((route) => routeChecks(route, smoke).some(fails)) ?? [];
    return { ...filesOfChecks(spec, 'playwright', failing), smoke: smoke && failing[0] && { ...smoke, routes } };
  },

  async run(context, shared): Promise<TierResult> {
    const { smoke } = context.spec;
    if (!smoke) return { outcomes: [] };
    const startedAt = performance.now();
    context.onStep('server');
    const server = (shared.server = await context.warm.server.take(smoke, context));
    const bootMs = performance.now() - startedAt;
    const results = server.defect() ? [] : await checkInBrowser(smoke, server, context);
    const found = results.flatMap((result) => result.outcomes).map((outcome) => server.withLog(outcome));
    const outcomes = settle(
      plan(context.spec),
      [outcomeOf(SERVER_ID, server.defect(), bootMs), ...found],
      server.defect() && `${SERVER_ID} failed`,
    );
    const playwrightGate = {
      passed: outcomes.every(holds),
      configPath: smoke.source.file,
      serverUrl: server.url,
      serverCommand: smoke.server.command,
      routes: results.flatMap(({ route }) => route ?? []),
      durationMs: Math.round(performance.now() - startedAt),
    };
    return { outcomes, playwrightGate };
  },
};

function plan(spec: ListedSpec): Check[] {
  const { smoke } = spec;
  if (!smoke) return [];
  const description = `\`${smoke.server.command}\` serves ${smoke.server.url}. The port is also in the variable PORT.`;
  return [
    { id: SERVER_ID, tier: 'routes', description, source: smoke.server.source },
    ...smoke.routes.flatMap((route) => routeChecks(route, smoke)),
    ...playwrightFiles(spec).plan('routes'),
  ];
}

/** Visits the routes, then runs the user's Playwright files. Both stop if the server ends. */
async function checkInBrowser(smoke: Smoke, server: DevServer, context: TierContext): Promise<Visit[]> {
  const { spec, chain } = context;
  context.onStep('browser');
  const wallet = chain && smoke.defaults.requiresWallet ? walletFor(chain, server.url) : undefined;
  if (wallet) await chain?.topUp();
  const app = { url: server.url, wallet };
  const whileServed = { ...context, signal: AbortSignal.any([context.signal, server.ended]) };
  const results = await visitRoutes(smoke, app, whileServed);
  context.signal.throwIfAborted();
  if (spec.userTests.playwright.length > 0) {
    server.wasActedOn = true;
    try {
      results.push({ outcomes: await runPlaywrightFiles(smoke, app, whileServed) });
    } catch (error) {
      if (context.signal.aborted || !server.ended.aborted || error instanceof Abort) throw error;
    }
  }
  await server.confirmAlive();
  return results;
}
