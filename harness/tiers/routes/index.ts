import { checkId, failed, holds, outcomeOf, settle, type Check } from '../../model/check.js';
import { INSTALL } from '../../spec/schemas/commands.js';
import { AUTOMATIC_URL } from '../../spec/schemas/smoke.js';
import { fixedPort } from '../../spec/server-address.js';
import { sourceOfKey, type ListedSpec } from '../../spec/spec.js';
import { requestChecks, requestId, requestsNeededBy } from '../requests/index.js';
import { stoppedAt, type Tier, type TierContext, type TierResult } from '../tier.js';
import { filesOfChecks } from '../user-tests/index.js';
import { loginChecks } from '../users/sessions.js';
import { checkApp } from './check-app.js';
import { RESET_ID, routeChecks, SERVER_ID } from './checks.js';
import { playwrightFiles } from './user-files.js';

export const routesTier: Tier = {
  name: 'routes',
  title: 'Tier 2: browser',
  plan: (spec) => plan(spec).map((check) => (spec.smoke?.server.external ? { ...check, isExternal: true } : check)),

  needs({ spec: { smoke, services, reset } }): string[] | undefined {
    // A command could take the server's port, or change its data.
    const isShared = !smoke || fixedPort(smoke.server) !== undefined || services || reset;
    return isShared ? undefined : smoke.server.needs?.concat(INSTALL).map((name) => checkId('command', name));
  },

  warmUp(context): Promise<void> {
    context.warm.routes.start(chosenPart(context).smoke, context);
    return context.warm.prepare(chosenPart(context), context.env);
  },

  async run(whole, shared): Promise<TierResult> {
    const context = { ...whole, spec: chosenPart(whole) };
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
    const cause = blocker?.id ?? stoppedAt(context);
    const outcomes = settle(plan(context.spec), all, cause && `${cause} failed`);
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
  const { command, url, external } = smoke.server;
  const serves = url === AUTOMATIC_URL ? 'the app.' : `${url}. The port is also in the variable PORT.`;
  const description = external ? `${url} answers.` : `\`${command}\` serves ${serves}`;
  const resets = `\`${spec.reset?.command}\` exits with 0 while the server runs.`;
  const setUp: Check[] = [
    { id: SERVER_ID, tier: 'routes', description, source: smoke.server.source },
    ...(spec.reset ? [{ id: RESET_ID, tier: 'routes', description: resets, source: sourceOfKey(spec, 'reset') }] : []),
    ...loginChecks(spec),
    ...requestChecks(smoke),
  ];
  return [
    ...setUp.map((check): Check => ({ ...check, prepares: true })),
    ...smoke.routes.flatMap((route) => {
      const needs = requestsNeededBy(route, smoke.requests);
      return routeChecks(route, smoke).map((check) => ({ ...check, needs }));
    }),
    ...playwrightFiles(spec).plan('routes'),
  ];
}

/** The requests, routes, test files and assertions that have a chosen check. */
function chosenPart({ spec, checks, chosen }: TierContext): ListedSpec {
  const { smoke } = spec;
  if (!smoke) return spec;
  const isChosen = ({ id }: Check): boolean => chosen.has(id);
  const routes = smoke.routes.filter((route) => routeChecks(route, smoke).some(isChosen));
  const requests = smoke.requests?.filter((request) => chosen.has(requestId(request)));
  const files = filesOfChecks(spec, 'playwright', playwrightFiles(spec).plan('routes').filter(isChosen));
  const isJudged = checks.some((check) => check.tier === 'semantic' && isChosen(check));
  return { ...spec, ...files, smoke: { ...smoke, routes, requests }, validator: isJudged ? spec.validator : undefined };
}
