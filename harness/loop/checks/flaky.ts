import path from 'node:path';
import {
  ANY_COST,
  checkId,
  earnsRepair,
  evidenceOf,
  failed,
  FREE,
  holds,
  idsOf,
  type Check,
  type Outcome,
} from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import type { RunState } from '../../store/state.js';
import { runChecks } from '../../tiers/index.js';
import type { Site } from '../../tiers/tier.js';
import { afterRepeats, isUnsteady } from '../../verdict/repeats.js';
import type { Run } from '../context.js';
import { afterCommands, freeChecks } from './free-checks.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';

/** A fault that shows every other time gets through these and the clean room once in 64 runs. */
const REPEATS_ON_NEW_TREE = 5;
/** More, since missing an old fault there costs a turn. */
const REPEATS_ON_STARTING_TREE = 10;

const WITHOUT_PICTURES = { keepsPictures: false, picturesRoutes: false };

export function asFlaky(failure: Outcome, how: string): Outcome {
  const details = evidenceOf({ ...failure, diagnostics: {}, attachments: [] });
  return {
    ...failure,
    status: 'flaky',
    message: `Flaky: it both failed and passed on the same tree (${how}).`,
    details,
  };
}

/** The ids of the checks that may be run again. A file reads the same each time. */
export function retriableIds(checks: Check[]): string[] {
  return idsOf(freeChecks(checks).filter(({ tier }) => tier !== 'static'));
}

/** Runs each failure once more. If all of them then pass, the checks that they held back are run too. */
export async function retryFailures(site: Site, found: Validation, round = 1): Promise<Validation> {
  // Waiting out a time limit a second time would cost too much.
  const timedOut = found.commandResults.filter((result) => result.timedOut).map(({ name }) => checkId('command', name));
  const retriable = retriableIds(site.checks).filter((id) => !timedOut.includes(id));
  const mayPass = found.outcomes.filter((outcome) => earnsRepair(outcome) && !outcome.cannotVerify);
  const failing = idsOf(mayPass).filter((id) => retriable.includes(id));
  if (!site.spec.retryFailures || failing.length === 0) return found;

  const logs = path.join(site.logs, round > 1 ? `retry-${round}` : 'retry');
  const onStep = (step: string): void => site.onStep(`${step}, again`);
  const again = { ...site, checks: afterCommands(site.checks, found.outcomes), logs, ...WITHOUT_PICTURES, onStep };
  const untried = failing.filter((id) => !mayPass.find((outcome) => outcome.id === id)!.secondTry);
  const retried = (await runChecks({ ...again, suspects: untried, isRetried: false }, untried, FREE)).outcomes;
  const triedInTier = mayPass.map((outcome) => ({ ...outcome, status: outcome.secondTry ?? 'not-run' }));
  const passed = new Set(idsOf([...retried, ...triedInTier].filter(holds)));
  const outcomes = found.outcomes.map((outcome) =>
    earnsRepair(outcome) && passed.has(outcome.id) ? asFlaky(outcome, 'it passed when run again at once') : outcome,
  );
  const heldBack = idsOf(outcomes.filter(({ status }) => status === 'not-run'));
  if (heldBack.length === 0 || outcomes.some(({ status }) => status === 'fail')) return { ...found, outcomes };

  const rest = await runChecks({ ...site, checks: afterCommands(again.checks, retried) }, heldBack, ANY_COST);
  return retryFailures(site, joined({ ...found, outcomes }, rest), round + 1);
}

/** A check keeps its first result, unless it had none or has failed since for the first time. */
function joined(first: Validation, rest: Validation): Validation {
  const later = new Map(rest.outcomes.map((outcome) => [outcome.id, outcome]));
  const outcomes = first.outcomes.map((outcome) => {
    const again = later.get(outcome.id);
    return again && (outcome.status === 'not-run' || (holds(outcome) && failed(again))) ? again : outcome;
  });
  const playwrightGate = first.playwrightGate?.routes.length ? first.playwrightGate : rest.playwrightGate;
  return {
    ...first,
    ...rest,
    outcomes,
    playwrightGate,
    commandResults: [...first.commandResults, ...rest.commandResults],
  };
}

/** After a turn that changed nothing, a failure that has gone is flaky. */
export function againstSameTree(outcomes: Outcome[], checks: Check[], { current, plan }: RunState): Outcome[] {
  const [attempt, earlier] = [current?.attempts.at(-1), current?.validations.at(-1)];
  if (!attempt || attempt.checked || attempt.turn.changed || !earlier || earlier.at < plan.at) return outcomes;
  const before = new Map(earlier.validation.outcomes.map((outcome) => [outcome.id, outcome]));
  const isStatic = new Set(idsOf(checks.filter(({ tier }) => tier === 'static')));
  // A file that holds a key is in no tree, so a turn can fix it and still change nothing.
  if (outcomes.some(({ id, status }) => isStatic.has(id) && before.get(id)?.status !== status)) return outcomes;
  const disputed = (attempt.turn.disputes ?? []).map(({ id }) => checkId('semantic', id));
  return outcomes.map((now) => {
    const then = disputed.includes(now.id) ? undefined : before.get(now.id);
    return then && failed(then) && holds(now) ? asFlaky(then, `attempt ${attempt.number} changed nothing`) : now;
  });
}

/** Repeats each flaky check on both trees, and so lets it through or makes it a failure. */
export async function settleFlaky(run: Run, result: Subject, start: Subject, outcomes: Outcome[]): Promise<Outcome[]> {
  const retriable = retriableIds(run.job.checks);
  const flaky = idsOf(outcomes.filter(({ id, status }) => status === 'flaky' && retriable.includes(id)));
  const now = await repeat(run, result, 'repeats', flaky, REPEATS_ON_NEW_TREE);
  const unsteady = flaky.filter((id) => isUnsteady(now.get(id)!));
  const before = await repeat(run, start, 'repeats on the starting tree', unsteady, REPEATS_ON_STARTING_TREE);
  return outcomes.map((outcome) =>
    now.has(outcome.id) ? afterRepeats(outcome, now.get(outcome.id)!, before.get(outcome.id) ?? []) : outcome,
  );
}

/** Each check runs `times` over, or until it has both passed and failed. */
async function repeat(
  run: Run,
  subject: Subject,
  purpose: string,
  ids: string[],
  times: number,
): Promise<Map<string, Outcome[]>> {
  const repeats = new Map<string, Outcome[]>(ids.map((id) => [id, []]));
  if (ids.length === 0) return repeats;
  await withFreshCheckout(run, subject, purpose, async ({ check }) => {
    for (let round = 0; round < times; round++) {
      const open = ids.filter((id) => !isUnsteady(repeats.get(id)!));
      if (open.length === 0) return;
      const outcomes = (await check(open)).filter(({ status }) => status !== 'not-run');
      for (const outcome of outcomes) repeats.get(outcome.id)?.push(outcome);
    }
  });
  return repeats;
}
