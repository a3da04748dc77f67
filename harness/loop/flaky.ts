import type { RunState } from '../report/state.js';
import { checkId, earnsRepair, evidenceOf, holds, type Check, type Outcome } from '../spec/check.js';
import type { Validation } from '../spec/results.js';
import type { TestFile } from '../spec/schemas/spec.js';
import type { ListedSpec } from '../spec/spec.js';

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
