import { evidenceOf, failed, idsOf, settle, type Check, type Cost, type Outcome } from '../model/check.js';
import type { Validation } from '../model/results.js';
import type { ListedSpec } from '../spec/spec.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { temporaryFolder } from '../system/scratch.js';
import { deployTier } from './chain/deploy.js';
import { scrubLogs } from './chain/exposure.js';
import { chainTier } from './chain/index.js';
import { choose } from './choose.js';
import { commandsTier } from './commands/index.js';
import { explain } from './evidence/explain.js';
import { judgeTier } from './judge/index.js';
import { routesTier } from './routes/index.js';
import { servicesTier, withTierServices } from './services/index.js';
import { staticTier, stillProtectedTier } from './static/index.js';
import type { Shared, Site, Tier, TierContext, TierResult } from './tier.js';
import { requireSameChecksums } from './user-tests/checksums.js';
import { vitestFilesTier } from './user-tests/vitest-files.js';

const TIERS: Tier[] = [
  staticTier,
  commandsTier,
  vitestFilesTier,
  deployTier,
  stillProtectedTier,
  routesTier,
  // Before a judge is paid, and again once it has used the app.
  servicesTier,
  judgeTier,
  servicesTier,
  chainTier,
];

export const TIER_TITLES = TIERS.flatMap(({ name, title }) => (title ? [[name, title] as const] : []));

/** Every check as it was stated, repeats included. */
export function planTiers(spec: ListedSpec): Check[] {
  return TIERS.flatMap((tier) => tier.plan(spec));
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
  const stages = TIERS.flatMap((tier) => {
    const checks = tier.plan(context.spec).filter(({ id }) => context.chosen.has(id));
    if (checks.length === 0) return [];
    const ready = tier.warmUp?.(context);
    ready?.catch(() => {});
    return [{ tier, checks, ready }];
  });
  try {
    for (const { tier, checks, ready } of stages) {
      for (const check of checks) planned.set(check.id, check);
      await ready;
      const blocked = tier.blockedBy?.(validation.outcomes, context.spec);
      const result: TierResult = blocked ? { outcomes: [] } : await tier.run(context, shared);
      context.signal.throwIfAborted();
      requireSameChecksums(context.spec.seal);
      if (tier.name !== staticTier.name) {
        result.outcomes = await explain(result.outcomes, checks, context, shared.server);
        blameMachineIfAtFault(result.outcomes, context);
        // Only after a failure: an app that needs no relay must not wait for one. Few commands need a real one.
        if (result.outcomes.some(failed)) await context.chain?.requireRelay({ probe: tier !== commandsTier });
      }
      // A later tier may overturn an earlier pass, as when the server dies under the judge.
      const outcomes = settle([...planned.values()], [...validation.outcomes, ...result.outcomes], blocked);
      validation = { ...validation, ...result, outcomes };
    }
    return validation;
  } finally {
    if (shared.server) await context.warm.server.release(shared.server);
    if (context.chain) scrubLogs(context.chain, context.logs, context.redactor);
  }
}

function blameMachineIfAtFault(outcomes: Outcome[], { tree, env }: TierContext): void {
  const failures = outcomes.filter(failed).map(evidenceOf).join('\n');
  // Package managers keep their caches under HOME.
  const abort = failures && machineLimitIn(failures, [tree.folder, temporaryFolder(), env.HOME ?? tree.folder]);
  if (abort) throw abort;
}
