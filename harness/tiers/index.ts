import { settle, type Check } from '../model/check.js';
import type { Validation } from '../model/results.js';
import type { ListedSpec } from '../spec/spec.js';
import { deployTier } from './chain/deploy.js';
import { scrubLogs } from './chain/exposure.js';
import { chainTier } from './chain/index.js';
import { commandsTier } from './commands/index.js';
import { vitestFilesTier } from './user-tests/vitest-files.js';
import { judgeTier } from './judge/index.js';
import { routesTier } from './routes/index.js';
import { staticTier, stillProtectedTier } from './static/index.js';
import { requireUnbrokenSeal } from './user-tests/checksums.js';
import type { Shared, Tier, TierContext } from './tier.js';

const TIERS: Tier[] = [
  staticTier,
  commandsTier,
  vitestFilesTier,
  deployTier,
  stillProtectedTier,
  routesTier,
  judgeTier,
  chainTier,
];
const NEED_A_JUDGE = [judgeTier, chainTier];

/** Every check as it was stated, repeats included. */
export function planTiers(spec: ListedSpec): Check[] {
  return TIERS.flatMap((tier) => tier.plan(spec));
}

export async function runTiers(context: TierContext): Promise<Validation> {
  const shared: Shared = {};
  const planned = new Map<string, Check>();
  let validation: Validation = { outcomes: [], commandResults: [] };
  requireUnbrokenSeal(context.spec.seal);
  // The browser starts while the files and commands are checked.
  const browser = context.warm.prepare(context.spec, context.env);
  browser.catch(() => {});
  try {
    for (const tier of TIERS.filter((candidate) => context.judge || !NEED_A_JUDGE.includes(candidate))) {
      const checks = tier.plan(context.spec);
      if (!checks.some((check) => context.tiers?.includes(check.tier) ?? true)) continue;
      for (const check of checks) planned.set(check.id, check);
      if (tier === routesTier) await browser;
      const heldBack = tier.heldBackBy?.(validation.outcomes);
      const result = heldBack ? { outcomes: [] } : await tier.run(context, shared);
      context.signal.throwIfAborted();
      requireUnbrokenSeal(context.spec.seal);
      // A later tier may overturn an earlier pass, as when the server dies under the judge.
      const outcomes = settle([...planned.values()], [...validation.outcomes, ...result.outcomes], heldBack);
      validation = { ...validation, ...result, outcomes };
    }
    return validation;
  } finally {
    if (shared.server) await context.warm.server.release(shared.server);
    if (context.chain) scrubLogs(context.chain, context.logs, context.redactor);
  }
}
