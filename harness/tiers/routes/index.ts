import { failed, holds, outcomeOf, settle, type Check } from '../../model/check.js';
import { sourceOfKey, type ListedSpec } from '../../spec/spec.js';
import { deployTier } from '../chain/deploy.js';
import { commandsTier } from '../commands/index.js';
import { requestChecks } from '../requests/index.js';
import { failureIn, type Tier, type TierResult } from '../tier.js';
import { filesOfChecks } from '../user-tests/index.js';
import { loginChecks } from '../users/sessions.js';
import { checkApp } from './check-app.js';
import { RESET_ID, routeChecks, SERVER_ID } from './checks.js';
import { playwrightFiles } from './user-files.js';

export const routesTier: Tier = {
  name: 'routes',
  title: 'Tier 2: browser',
  plan,

  blockedBy: failureIn(commandsTier, deployTier),

  retry(spec, failing): Partial<ListedSpec> {
    const { smoke } = spec;
    const fails = ({ id }: Check): boolean => failing.some((check) => check.id === id);
    // The requests all stay, since they make the data that the others need.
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
    const results = server.defect() ? [] : await checkApp(smoke, server, context);
    const found = results.flatMap((result) => result.outcomes);
    const all = [outcomeOf(SERVER_ID, server.defect(), bootMs), ...found];
    const blocker = all.find((outcome) => failed(outcome) && [SERVER_ID, RESET_ID].includes(outcome.id));
    const outcomes = settle(plan(context.spec), all, blocker && `${blocker.id} failed`);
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
  const resets = `\`${spec.reset?.command}\` exits with 0 while the server runs.`;
  return [
    { id: SERVER_ID, tier: 'routes', description, source: smoke.server.source },
    ...(spec.reset ? [{ id: RESET_ID, tier: 'routes', description: resets, source: sourceOfKey(spec, 'reset') }] : []),
    ...loginChecks(spec),
    ...requestChecks(smoke),
    ...smoke.routes.flatMap((route) => routeChecks(route, smoke)),
    ...playwrightFiles(spec).plan('routes'),
  ];
}
