import path from 'node:path';
import { earnsRepair, evidenceOf, failed, holds, type Check, type Outcome } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import type { RunState } from '../../store/state.js';
import { failingPart, RETRIED_TIERS, runTiers } from '../../tiers/index.js';
import type { TierContext } from '../../tiers/tier.js';
import type { Run } from '../context.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';

function asFlaky(failure: Outcome, how: string): Outcome {
  const message = `Flaky: it both failed and passed on the same tree (${how}), so no repair is asked for.`;
  return {
    ...failure,
    status: 'flaky',
    message,
    details: evidenceOf({ ...failure, diagnostics: {}, attachments: [] }),
  };
}

/** A failure that is about to cost a turn is run once more. With a chain it is not, since a retry could spend HBAR. */
export async function retryFailures(context: TierContext, firstTry: Validation, state: RunState): Promise<Outcome[]> {
  const { spec, chain, logs, onStep } = context;
  const { outcomes } = firstTry;
  if (!spec.retryFailures || chain || state.current!.attempts.length >= state.plan.maxAttempts) return outcomes;
  if (!outcomes.some(earnsRepair)) return outcomes;
  const retried = await runTiers({
    ...context,
    spec: failingPart(spec, firstTry),
    tiers: RETRIED_TIERS,
    logs: path.join(logs, 'retry'),
    keepsPictures: false,
    onStep: (step) => onStep(`${step}, again`),
  });
  const passed = new Set(retried.outcomes.filter(holds).map(({ id }) => id));
  return outcomes.map((outcome) =>
    earnsRepair(outcome) && passed.has(outcome.id) ? asFlaky(outcome, 'it passed when run again at once') : outcome,
  );
}

/** After a turn that changed nothing, a check with another result is flaky. */
export function againstSameTree(outcomes: Outcome[], checks: Check[], { current, plan }: RunState): Outcome[] {
  const [attempt, earlier] = [current?.attempts.at(-1), current?.validations.at(-1)];
  if (!attempt || attempt.checked || attempt.turn.changed || !earlier || earlier.at < plan.at) return outcomes;
  const before = new Map(earlier.validation.outcomes.map((outcome) => [outcome.id, outcome]));
  const isStatic = new Set(checks.filter(({ tier }) => tier === 'static').map(({ id }) => id));
  // A file that holds a key is in no tree, so a turn can fix it and still change nothing.
  if (outcomes.some(({ id, status }) => isStatic.has(id) && before.get(id)?.status !== status)) return outcomes;
  const how = `attempt ${attempt.number} changed nothing`;
  return outcomes.map((now) => {
    const then = before.get(now.id);
    if (!then || now.status === 'not-run') return now;
    if (then.status === 'flaky') return then;
    if (then.status === 'fail' && holds(now)) return asFlaky(then, how);
    return holds(then) && now.status === 'fail' ? asFlaky(now, how) : now;
  });
}

/** A second try finds the files that the first try and later commands wrote. A fresh checkout has none of them. */
export async function confirmFlaky(run: Run, subject: Subject, outcomes: Outcome[]): Promise<Outcome[]> {
  const flaky = new Set(outcomes.filter(({ status }) => status === 'flaky').map(({ id }) => id));
  const suspects = run.job.checks.filter(({ id }) => flaky.has(id)).map(({ tier }) => tier);
  // With a chain, the app needs a deployment, and its pages could spend HBAR.
  const safe = run.resources.chain ? ['commands'] : RETRIED_TIERS;
  const tiers = safe.slice(0, safe.findLastIndex((tier) => suspects.includes(tier)) + 1);
  if (tiers.length === 0) return outcomes;
  const fresh = await withFreshCheckout(run, subject, 'flaky', ({ check }) => check({ tiers }));
  const cause =
    'It passes only on a second try. It may need a file that a later command, or its own first try, writes.';
  return outcomes.map((outcome) => {
    const again = flaky.has(outcome.id) && fresh.find((each) => each.id === outcome.id && failed(each));
    return again ? { ...again, message: `${again.message}\n${cause}` } : outcome;
  });
}
