import { settle, type Check } from '../spec/check.js';
import type { Validation } from '../spec/results.js';
import type { ListedSpec } from '../spec/spec.js';
import { commandsTier } from './commands/index.js';
import { vitestFilesTier } from './commands/vitest-files.js';
import { routesTier } from './routes/index.js';
import { staticTier } from './static/index.js';
import { requireUnbrokenSeal } from './test-file-seal.js';
import type { Tier, TierContext } from './tier.js';

const TIERS: Tier[] = [staticTier, commandsTier, vitestFilesTier, routesTier];

/** Every check as it was stated, repeats included. */
export function planTiers(spec: ListedSpec): Check[] {
  return TIERS.flatMap((tier) => tier.plan(spec));
}

export async function runTiers(context: TierContext): Promise<Validation> {
  let validation: Validation = { outcomes: [], commandResults: [] };
  requireUnbrokenSeal(context.spec.seal);
  for (const tier of TIERS) {
    const checks = [...new Map(tier.plan(context.spec).map((check) => [check.id, check])).values()];
    if (checks.length === 0) continue;
    const heldBack = tier.heldBackBy?.(validation.outcomes);
    const result = heldBack ? { outcomes: [] } : await tier.run(context);
    context.signal.throwIfAborted();
    requireUnbrokenSeal(context.spec.seal);
    const outcomes = [...validation.outcomes, ...settle(checks, result.outcomes, heldBack)];
    validation = { ...validation, ...result, outcomes };
  }
  return validation;
}
