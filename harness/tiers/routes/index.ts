import { holds, outcomeOf, settle, type Check, type Outcome } from '../../model/check.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import type { ListedSpec } from '../../spec/spec.js';
import { deployTier } from '../chain/deploy.js';
import { commandsTier } from '../commands/index.js';
import { failureIn, type Shared, type Tier, type TierContext, type TierResult } from '../tier.js';
import { filesOfChecks } from '../user-tests/index.js';
import { playwrightFiles, runInBrowser, type BrowserResults } from './browser-results.js';
import { routeChecks, SERVER_ID } from './checks.js';

export const routesTier: Tier = {
  name: 'routes',
  title: 'Tier 2: browser',
  plan,

  heldBackBy: failureIn(commandsTier, deployTier),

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
    const { outcomes, routes, serverUrl } = await checkServedApp(smoke, context, shared);
    const playwrightGate = {
      passed: outcomes.every(holds),
      configPath: smoke.source.file,
      serverUrl,
      serverCommand: smoke.server.command,
      routes,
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

async function checkServedApp(
  smoke: Smoke,
  context: TierContext,
  shared: Shared,
): Promise<BrowserResults & { serverUrl: string }> {
  context.onStep('server');
  const startedAt = performance.now();
  const server = (shared.server = await context.warm.server.take(smoke, context));
  const bootMs = performance.now() - startedAt;
  const all = (outcomes: Outcome[]): Outcome[] =>
    settle(
      plan(context.spec),
      [outcomeOf(SERVER_ID, server.defect(), bootMs), ...outcomes],
      server.defect() && `${SERVER_ID} failed`,
    );
  if (server.defect()) return { outcomes: all([]), routes: [], serverUrl: server.url };
  context.onStep('browser');
  const results = await runInBrowser(smoke, server, context);
  await server.confirmAlive();
  return {
    ...results,
    outcomes: all(results.outcomes.map((outcome) => server.explain(outcome))),
    serverUrl: server.url,
  };
}
