import { earnsRepair, idsOf, isFinalCheck, type Check, type Cost } from '../model/check.js';
import type { Validation } from '../model/results.js';
import { pluginsOf } from '../plugins/index.js';
import type { ListedSpec } from '../spec/spec.js';
import { choose } from './choose.js';
import { commandsTier } from './commands/index.js';
import { judgeTier } from './judge/index.js';
import { routesTier } from './routes/index.js';
import { runTiers } from './run-tiers.js';
import { servicesTier, withTierServices } from './services/index.js';
import type { ListedTier } from './stage.js';
import { staticTier, stillProtectedTier } from './static/index.js';
import type { Site, Tier } from './tier.js';
import { vitestFilesTier } from './user-tests/vitest-files.js';

const OWN_TIERS = [staticTier, commandsTier, routesTier, judgeTier].map(({ name }) => name);

/** In the order in which they run. */
function tiersOf(spec: Pick<ListedSpec, 'plugins'>): ListedTier[] {
  const ofPlugins = pluginsOf(spec).flatMap(({ name, tiers = [] }) => tiers.map((tier) => ({ ...tier, plugin: name })));
  const following = (own: Tier): Tier[] => ofPlugins.filter(({ after = commandsTier.name }) => after === own.name);
  return [
    staticTier,
    commandsTier,
    vitestFilesTier,
    ...following(commandsTier),
    stillProtectedTier,
    routesTier,
    ...following(routesTier),
    // Before a judge is paid, and again once it has used the app.
    servicesTier,
    judgeTier,
    servicesTier,
    ...following(judgeTier),
  ];
}

export function isOfPlugin(check: Check): boolean {
  return !OWN_TIERS.includes(check.tier) && !isFinalCheck(check);
}

/** Every check as it was stated, repeats included. */
export function planTiers(spec: ListedSpec): Check[] {
  const costOf = (check: Check): Cost | undefined =>
    pluginsOf(spec)
      .map((plugin) => plugin.costOf?.(check, spec))
      .find(Boolean) ?? check.cost;
  return tiersOf(spec)
    .flatMap((tier) => tier.plan(spec))
    .map((check) => ({ ...check, cost: costOf(check) }));
}

/** The title of each tier's block in the suite, by the tier's name. */
export function tierTitles(spec: Pick<ListedSpec, 'plugins'>): Map<string, string> {
  return new Map(tiersOf(spec).flatMap(({ name, title }) => (title ? [[name, title]] : [])));
}

/** Runs the checks with these ids on a tree, with what they need. It leaves out what `allowed` does not pay for. */
export async function runChecks(site: Site, ids: string[], allowed: Cost[]): Promise<Validation> {
  const checks = choose(site.checks, ids, allowed);
  const judge = site.judge && !allowed.includes('model') ? { ...site.judge, mode: 'frozen' as const } : site.judge;
  let hasStopped = false;
  const stopsAt = (id: string): boolean => (hasStopped ||= site.stopsAt?.(id) ?? false);
  const run = (served: Site): Promise<Validation> =>
    runTiers(tiersOf(site.spec), { ...served, judge, stopsAt }, new Set(idsOf(checks)));
  const onlyReadsFiles = checks.every(({ tier }) => tier === staticTier.name);
  const found = await (onlyReadsFiles ? run(site) : withTierServices(site, run));
  // The failure at which it stopped may have turned out to be an old one.
  const isUndecided = hasStopped && !found.outcomes.some(earnsRepair);
  return isUndecided ? runChecks({ ...site, stopsAt: undefined }, ids, allowed) : found;
}
