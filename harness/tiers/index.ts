import { askToSave } from '../coverage/records.js';
import {
  evidenceOf,
  failed,
  idsOf,
  isFinalCheck,
  settle,
  type Check,
  type Cost,
  type Outcome,
} from '../model/check.js';
import type { Validation } from '../model/results.js';
import { pluginsOf } from '../plugins/index.js';
import type { ListedSpec } from '../spec/spec.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { temporaryFolder } from '../system/scratch.js';
import { choose } from './choose.js';
import { commandsTier } from './commands/index.js';
import { explain } from './evidence/explain.js';
import { scrubLogs } from './evidence/scrub-logs.js';
import { judgeTier } from './judge/index.js';
import { routesTier } from './routes/index.js';
import { servicesTier, withTierServices } from './services/index.js';
import { staticTier, stillProtectedTier } from './static/index.js';
import type { Shared, Site, Tier, TierContext, TierResult } from './tier.js';
import { requireSameChecksums } from './user-tests/checksums.js';
import { vitestFilesTier } from './user-tests/vitest-files.js';

const MAX_UNSUPPORTED = 5;
const OWN_TIERS = [staticTier, commandsTier, routesTier, judgeTier].map(({ name }) => name);

/** In the order in which they run. */
function tiersOf(spec: Pick<ListedSpec, 'plugins'>): (Tier & { plugin?: string })[] {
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
export function runChecks(site: Site, ids: string[], allowed: Cost[]): Promise<Validation> {
  const checks = choose(site.checks, ids, allowed);
  const judge = site.judge && !allowed.includes('model') ? { ...site.judge, mode: 'frozen' as const } : site.judge;
  const context = { ...site, judge, chosen: new Set(idsOf(checks)) };
  const onlyReadsFiles = checks.every(({ tier }) => tier === staticTier.name);
  return onlyReadsFiles ? runInOrder(context) : withTierServices(context, runInOrder);
}

async function runInOrder(context: TierContext): Promise<Validation> {
  const shared: Shared = {};
  const planned = new Map<string, Check>();
  let validation: Validation = { outcomes: [], commandResults: [] };
  requireSameChecksums(context.spec.seal);
  const doubt = watchUnsupported(context);
  const stages = tiersOf(context.spec).flatMap((tier) => {
    const checks = tier.plan(context.spec).filter(({ id }) => context.chosen.has(id));
    if (checks.length === 0) return [];
    const ready = tier.warmUp?.(context);
    ready?.catch(() => {});
    return [{ tier, checks, ready }];
  });
  try {
    for (const [index, { tier, checks, ready }] of stages.entries()) {
      for (const check of checks) planned.set(check.id, check);
      await ready;
      const blocked = tier.blockedBy
        ? tier.blockedBy(validation.outcomes)
        : failedPreparation(validation.outcomes, planned);
      const { part, ...result }: TierResult = blocked ? { outcomes: [] } : await tier.run(context, shared);
      context.signal.throwIfAborted();
      requireSameChecksums(context.spec.seal);
      if (tier.name !== staticTier.name) {
        result.outcomes = await explain(result.outcomes, checks, context, shared.server);
        if (context.tolerate) result.outcomes = result.outcomes.map(context.tolerate);
        result.outcomes = doubt(result.outcomes);
        if (result.outcomes.some(failed)) await requireAppAtFault(result.outcomes, tier, context);
      }
      // A later tier may overturn an earlier pass, as when the server dies under the judge.
      const outcomes = settle([...planned.values()], [...validation.outcomes, ...result.outcomes], blocked);
      validation = { ...validation, ...result, outcomes };
      if (part && tier.plugin) validation.parts = { ...validation.parts, [tier.plugin]: part };
      const open = new Set(
        stages.slice(index + 1).flatMap((later) => [...idsOf(later.checks), ...(later.tier.overturns ?? [])]),
      );
      context.onOutcomes?.(outcomes.filter(({ id }) => !open.has(id)));
    }
    return validation;
  } finally {
    if (shared.server && context.coverage) await askToSave(context.coverage);
    if (shared.server) await context.warm.server.release(shared.server);
    if (context.wallet) scrubLogs(context.wallet, context.logs, context.redactor);
  }
}

function failedPreparation(earlier: Outcome[], planned: Map<string, Check>): string | undefined {
  const failure = earlier.find((outcome) => failed(outcome) && planned.get(outcome.id)?.prepares);
  return failure && `${failure.id} failed`;
}

/**
 * The result marks a tier's failures as unverifiable if the app has since asked a plugin's stand-in for something it
 * lacks. With no failure it marks the passes, since a check may have taken that refusal for the one that it expected.
 */
function watchUnsupported({ provisions }: TierContext): (outcomes: Outcome[]) => Outcome[] {
  const lists = [...(provisions?.values() ?? [])].map(({ unsupported = [] }) => ({
    unsupported,
    known: unsupported.length,
  }));
  return (outcomes) => {
    const lacking = [...new Set(lists.flatMap(({ unsupported, known }) => unsupported.slice(known)))];
    if (lacking.length === 0) return outcomes;
    const cannotVerify = `${lacking.slice(0, MAX_UNSUPPORTED).join('. ')}.`;
    const excuseFailure = (outcome: Outcome): Outcome => ({
      ...outcome,
      cannotVerify,
      message: `${outcome.message} This may not be the app's fault: ${cannotVerify}`,
    });
    const doubtPass = (outcome: Outcome): Outcome => ({
      ...outcome,
      status: 'fail',
      cannotVerify,
      message: `It passed, but perhaps only on a stand-in: ${cannotVerify}`,
    });
    if (outcomes.some(failed)) return outcomes.map((each) => (failed(each) ? excuseFailure(each) : each));
    return outcomes.map((each) => (each.status === 'pass' ? doubtPass(each) : each));
  };
}

/** Aborts if the machine, or what a plugin provides, is the cause of these failures. */
async function requireAppAtFault(
  outcomes: Outcome[],
  tier: Tier,
  { tree, env, provisions }: TierContext,
): Promise<void> {
  const failures = outcomes.filter(failed).map(evidenceOf).join('\n');
  // Package managers keep their caches under HOME.
  const abort = machineLimitIn(failures, [tree.folder, temporaryFolder(), env.HOME ?? tree.folder]);
  if (abort) throw abort;
  for (const provided of provisions?.values() ?? []) await provided.requireHealthy?.(tier.name);
}
