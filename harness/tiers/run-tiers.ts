import { askToSave } from '../coverage/records.js';
import { earnsRepair, evidenceOf, failed, holds, idsOf, settle, type Check, type Outcome } from '../model/check.js';
import type { Validation } from '../model/results.js';
import { machineLimitIn } from '../system/machine-limits.js';
import { temporaryFolder } from '../system/scratch.js';
import { explain } from './evidence/explain.js';
import { scrubLogs } from './evidence/scrub-logs.js';
import { stagesOf, type ListedTier, type Stage } from './stage.js';
import { staticTier } from './static/index.js';
import { stoppedAt, type Shared, type Site, type Tier, type TierContext, type TierResult } from './tier.js';
import { watchUnsupported } from './unsupported.js';
import { requireSameChecksums } from './user-tests/checksums.js';

/** Takes each tier's result in order. One whose needs are met starts before its turn. */
export async function runTiers(tiers: ListedTier[], site: Site, chosen: Set<string>): Promise<Validation> {
  const shared: Shared = {};
  const passed = new Set<string>();
  const enough = new AbortController();
  const startWhatIsReady = (): void => stages.forEach((stage) => stage.startIfReady(passed));
  function onOutcome(outcome: Outcome): void {
    if (holds(outcome)) passed.add(outcome.id);
    if (earnsRepair(outcome) && site.stopsAt?.(outcome.id)) enough.abort(outcome.id);
    startWhatIsReady();
  }
  const context: TierContext = { ...site, chosen, onOutcome, enough: enough.signal };
  requireSameChecksums(site.spec.seal);
  const doubt = watchUnsupported(site);
  const stages = stagesOf(tiers, context, shared);
  const planned = new Map<string, Check>();
  let validation: Validation = { outcomes: [], commandResults: [] };
  try {
    for (const [index, stage] of stages.entries()) {
      const { tier, checks } = stage;
      const readsFiles = tier.name === staticTier.name;
      for (const check of checks) planned.set(check.id, check);
      if (!readsFiles) startWhatIsReady();
      const blocked = whyBlocked(stage, validation.outcomes, planned, context);
      const { part, ...result }: TierResult = await (blocked ? stage.drop() : stage.run());
      site.signal.throwIfAborted();
      requireSameChecksums(site.spec.seal);
      if (!readsFiles) {
        result.outcomes = await explain(result.outcomes, checks, context, shared.server);
        if (site.tolerate) result.outcomes = result.outcomes.map(site.tolerate);
        result.outcomes = doubt(result.outcomes);
        if (result.outcomes.some(failed)) await requireAppAtFault(result.outcomes, tier, site);
      }
      result.outcomes.filter(failed).forEach(onOutcome);
      // A later tier may overturn an earlier pass, as when the server dies under the judge.
      const outcomes = settle([...planned.values()], [...validation.outcomes, ...result.outcomes], blocked);
      validation = { ...validation, ...result, outcomes };
      if (part && tier.plugin) validation.parts = { ...validation.parts, [tier.plugin]: part };
      const open = new Set(
        stages.slice(index + 1).flatMap((later) => [...idsOf(later.checks), ...(later.tier.overturns ?? [])]),
      );
      site.onOutcomes?.(outcomes.filter(({ id }) => !open.has(id)));
    }
    return validation;
  } finally {
    await Promise.all(stages.map((stage) => stage.callOff()));
    if (shared.server && site.coverage) await askToSave(site.coverage);
    if (shared.server) await site.warm.server.release(shared.server);
    if (site.wallet) scrubLogs(site.wallet, site.logs, site.redactor);
  }
}

function whyBlocked(
  { tier, checks }: Stage,
  earlier: Outcome[],
  planned: Map<string, Check>,
  context: TierContext,
): string | undefined {
  const cause = stoppedAt(context);
  if (cause && !idsOf(checks).includes(cause)) return `${cause} failed`;
  if (tier.blockedBy) return tier.blockedBy(earlier);
  const failure = earlier.find((outcome) => failed(outcome) && planned.get(outcome.id)?.prepares);
  return failure && `${failure.id} failed`;
}

/** Aborts if the machine, or what a plugin provides, is the cause of these failures. */
async function requireAppAtFault(outcomes: Outcome[], tier: Tier, { tree, env, provisions }: Site): Promise<void> {
  const failures = outcomes.filter(failed).map(evidenceOf).join('\n');
  // Package managers keep their caches under HOME.
  const abort = machineLimitIn(failures, [tree.folder, temporaryFolder(), env.HOME ?? tree.folder]);
  if (abort) throw abort;
  for (const provided of provisions?.values() ?? []) await provided.requireHealthy?.(tier.name);
}
