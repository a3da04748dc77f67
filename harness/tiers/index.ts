import { earnsRepair, evidenceOf, failed, settle, type Check, type Outcome } from '../model/check.js';
import type { Validation } from '../model/results.js';
import type { ListedSpec } from '../spec/spec.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { temporaryFolder } from '../system/scratch.js';
import { deployTier } from './chain/deploy.js';
import { scrubLogs } from './chain/exposure.js';
import { chainTier } from './chain/index.js';
import { commandsTier } from './commands/index.js';
import { explain } from './evidence/explain.js';
import { judgeTier } from './judge/index.js';
import { routesTier } from './routes/index.js';
import { servicesTier, withTierServices } from './services/index.js';
import { staticTier, stillProtectedTier } from './static/index.js';
import type { Shared, Tier, TierContext, TierResult } from './tier.js';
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
export const RETRIED_TIERS = TIERS.filter(({ retry }) => retry).map(({ name }) => name);

/** Every check as it was stated, repeats included. */
export function planTiers(spec: ListedSpec): Check[] {
  return TIERS.flatMap((tier) => tier.plan(spec));
}

/** The spec with only those checks of the retried tiers whose failure would be sent to the agent. */
export function failingPart(spec: ListedSpec, firstTry: Validation): ListedSpec {
  return partOf(
    spec,
    firstTry.outcomes.filter(earnsRepair).map(({ id }) => id),
    firstTry,
  );
}

/** The spec with only these checks of the retried tiers. */
export function partOf(
  spec: ListedSpec,
  ids: string[],
  firstTry: Validation = { outcomes: [], commandResults: [] },
): ListedSpec {
  const chosenOf = (tier: Tier): Check[] => tier.plan(spec).filter(({ id }) => ids.includes(id));
  return TIERS.reduce((part, tier) => ({ ...part, ...tier.retry?.(part, chosenOf(tier), firstTry) }), spec);
}

export function runTiers(context: TierContext): Promise<Validation> {
  return withTierServices(context, runInOrder);
}

async function runInOrder(context: TierContext): Promise<Validation> {
  const shared: Shared = {};
  const planned = new Map<string, Check>();
  let validation: Validation = { outcomes: [], commandResults: [] };
  requireSameChecksums(context.spec.seal);
  // The browser starts while the files and commands are checked.
  const browser = context.warm.prepare(context.spec, context.env);
  browser.catch(() => {});
  if (context.tiers?.includes('routes') ?? true) context.warm.routes.start(context.spec.smoke, context);
  try {
    for (const tier of TIERS.filter((candidate) => context.judge || !candidate.needsJudge)) {
      const checks = tier.plan(context.spec);
      if (checks.length === 0 || context.tiers?.includes(tier.name) === false) continue;
      for (const check of checks) planned.set(check.id, check);
      if (tier === routesTier) await browser;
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
