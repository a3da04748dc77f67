import type { RunState } from '../../store/state.js';
import { checkId, earnsRepair, evidenceOf, failed, holds, type Check, type Outcome } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import type { TestFile } from '../../spec/schemas/spec.js';
import type { ListedSpec } from '../../spec/spec.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';
import type { Run } from '../context.js';

/** The tiers that are cheap and safe to run twice. */
export const RETRIED_TIERS: Check['tier'][] = ['commands', 'routes'];

function asFlaky(failure: Outcome, how: string): Outcome {
  const message = `Flaky: it both failed and passed on the same tree (${how}), so no repair is asked for.`;
  return { ...failure, status: 'flaky', message, details: evidenceOf({ ...failure, attachments: [] }) };
}

/** The spec with only those commands, routes and test files whose failure would be sent to the agent. */
export function failingPart(spec: ListedSpec, checks: Check[], validation: Validation): ListedSpec | undefined {
  // Waiting out a time limit a second time would cost too much.
  const timedOut = validation.commandResults
    .filter((result) => result.timedOut)
    .map(({ name }) => checkId('command', name));
  const ids = new Set(validation.outcomes.filter(earnsRepair).map(({ id }) => id));
  const failing = checks.filter(
    ({ id, tier }) => ids.has(id) && RETRIED_TIERS.includes(tier) && !timedOut.includes(id),
  );
  if (failing.length === 0) return undefined;
  const fails = (prefix: string): boolean => failing.some(({ id }) => `${id}:`.startsWith(`${prefix}:`));
  const files = new Set(failing.map(({ source }) => source?.file));
  const inFailingFile = <Test extends Pick<TestFile, 'file'>>(tests: Test[]): Test[] =>
    tests.filter(({ file }) => files.has(file));
  const { smoke, tests, userTests } = spec;
  return {
    ...spec,
    commands: spec.commands.filter(({ name }) => fails(checkId('command', name))),
    tests: { ...tests, vitest: inFailingFile(tests.vitest), playwright: inFailingFile(tests.playwright) },
    userTests: { vitest: inFailingFile(userTests.vitest), playwright: inFailingFile(userTests.playwright) },
    smoke: fails('playwright')
      ? smoke && { ...smoke, routes: smoke.routes.filter(({ name }) => fails(checkId('playwright:route', name))) }
      : undefined,
  };
}

export function withRetries(outcomes: Outcome[], retried: Outcome[]): Outcome[] {
  const passed = new Set(retried.filter(holds).map(({ id }) => id));
  return outcomes.map((outcome) =>
    earnsRepair(outcome) && passed.has(outcome.id) ? asFlaky(outcome, 'it passed when run again at once') : outcome,
  );
}

/** After a turn that changed nothing, a check that changes its mind is not to be believed either way. */
export function againstSameTree(outcomes: Outcome[], checks: Check[], { leg, plan }: RunState): Outcome[] {
  const [attempt, earlier] = [leg?.attempts.at(-1), leg?.rounds.at(-1)];
  if (!attempt || attempt.checked || attempt.turn.changed || !earlier || earlier.at < plan.at) return outcomes;
  const before = new Map(earlier.validation.outcomes.map((outcome) => [outcome.id, outcome]));
  const isStatic = new Set(checks.filter(({ tier }) => tier === 'static').map(({ id }) => id));
  // A file that holds a key is in no tree, so a turn can mend it and still change nothing.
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
  const isSuspect = (tier: Check['tier']): boolean =>
    run.job.checks.some((check) => check.tier === tier && flaky.has(check.id));
  // With a chain, the app needs a deployment, and its pages could spend HBAR.
  const needsApp = isSuspect('routes') && !run.chain;
  if (!isSuspect('commands') && !needsApp) return outcomes;
  const fresh = await withFreshCheckout(run, subject, 'flaky', ({ check }) =>
    check({ tiers: needsApp ? RETRIED_TIERS : ['commands'] }),
  );
  const cause =
    'It passes only on a second try. It may need a file that a later command, or its own first try, writes.';
  return outcomes.map((outcome) => {
    const again = flaky.has(outcome.id) && fresh.find((each) => each.id === outcome.id && failed(each));
    return again ? { ...again, message: `${again.message}\n${cause}` } : outcome;
  });
}
