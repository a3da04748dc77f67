import { withAssertions } from '../../job/added-assertions.js';
import { failed, holds, idsOf, type Check, type Outcome } from '../../model/check.js';
import { journeyId, journeyOf, type WrittenJourney } from '../../spec/resources/journeys.js';
import type { Assertion } from '../../spec/schemas/contract.js';
import { sourceOfKey } from '../../spec/spec.js';
import { usageInBudget } from '../../store/state.js';
import { oneLine } from '../../system/text.js';
import { semanticId } from '../../tiers/judge/outcome.js';
import type { Site } from '../../tiers/tier.js';
import { loginId } from '../../tiers/users/sessions.js';
import { capReached } from '../budget.js';
import { withFreshCheckout } from '../checks/fresh-checkout.js';
import { judgeAdapter } from '../checks/judge-adapter.js';
import { commandIds } from '../checks/starting-tree.js';
import type { Run } from '../context.js';
import { planGuards, type PlannedGuard } from '../planner/guard-plan.js';

const UNLESS_ASKED = 'If the brief asks for this very behaviour to change, check it as the brief asks.';

/**
 * Once for each increment whose checks pass. An assertion about older behaviour becomes a check only if it holds on the
 * starting tree, so it is no false alarm. One about an addition only gives a finding.
 */
export async function guard(run: Run): Promise<void> {
  const { job, recorder, resources } = run;
  const { current, head } = recorder.state;
  const { digest } = current!.started;
  const cap = capReached(job.spec.budget, usageInBudget(recorder.state), recorder.msInBudget);
  const obstacle = cap ? `the run has reached ${cap}` : !job.spec.smoke && 'there is no server';
  if (obstacle) {
    const message = `Nobody looked for older behaviour that the change could break: ${obstacle}.`;
    recorder.warn(message);
    recorder.record({ type: 'guarded', digest, guards: [], notChecked: [] });
    return;
  }
  recorder.phase('checking', 'planning what the change could break');
  const planned = head === current!.startCommit ? [] : await planGuards(run);
  const ofKind = (kind: PlannedGuard['kind']): Assertion[] =>
    planned.filter((each) => each.kind === kind).map((each) => assertionOf(each, run));
  const [older, added] = [ofKind('older'), ofKind('added')];

  const before = await judgeOn(run, current!.startCommit, 'older behaviour', older);
  const held = older.filter((each) => isShown(before.get(each)));
  const notChecked = older
    .filter((each) => !held.includes(each))
    .map((each) => `Dropped, since it was not seen to hold before the change: ${describe(each, before.get(each))}`);
  if (older.length > 0 && held.length === 0)
    recorder.warn('No guard held on the starting tree, so nothing checks older behaviour.');
  for (const [each, outcome] of await judgeOn(run, head!, 'additions', added))
    if (!isShown(outcome)) recorder.warn(`In what was added unasked: ${describe(each, outcome)}`);

  const guards = [
    ...held.map((each) => ({ ...guardOf(each), hasHeld: true, recording: resources.recordings.get(each.id) })),
    ...ofKind('claimed').map(guardOf),
  ];
  recorder.record({ type: 'guarded', digest, guards, notChecked });
}

function isShown(outcome: Outcome | undefined): boolean {
  return outcome?.status === 'pass' && !outcome.needsApproval;
}

function describe({ statement }: Assertion, outcome: Outcome | undefined): string {
  return `${oneLine(statement, 200)} (${oneLine(outcome?.message ?? 'only a picture showed it', 400)})`;
}

function guardOf({ id, statement, howToVerify, route, as }: Assertion): WrittenJourney & { id: string } {
  return { id, statement, howToVerify, route, as };
}

function assertionOf(planned: PlannedGuard, { job }: Run): Assertion {
  const howToVerify = planned.kind === 'older' ? `${planned.howToVerify}\n${UNLESS_ASKED}` : planned.howToVerify;
  return journeyOf(journeyId(planned.id, planned), { ...planned, howToVerify }, sourceOfKey(job.spec, 'planner'));
}

/** A command, a request or a login that fails on this commit may be what the change is about, so it holds nothing back. */
async function judgeOn(
  run: Run,
  commit: string,
  purpose: string,
  assertions: Assertion[],
): Promise<Map<Assertion, Outcome | undefined>> {
  if (assertions.length === 0) return new Map();
  const job = withAssertions(run.job, assertions);
  const context = { ...run, job };
  const subject = { commit, changes: undefined, logs: run.recorder.path('logs', `guard-${run.recorder.attempt}`) };
  const ids = assertions.map(semanticId);
  const outcomes = await withFreshCheckout(context, subject, purpose, async (checkout) => {
    const failing = idsOf((await checkout.check(commandIds(run))).filter((outcome) => !holds(outcome)));
    const isNeeded = ({ id }: Check): boolean => !failing.includes(id) && !id.startsWith('request:');
    // The starting tree is graded on what it did, not on what the brief asks.
    const spec = commit === run.recorder.state.head ? job.spec : { ...job.spec, prd: [] };
    const site = { spec, checks: job.checks.filter(isNeeded), judge: judgeAdapter(context, checkout) };
    const first = await checkout.check(ids, ['model'], site);
    const failedIds = idsOf(first.filter(failed));
    const absent = Object.keys(spec.users ?? {}).filter((user) => failedIds.includes(loginId(user)));
    const others = assertions.filter(({ as }) => !absent.some((user) => user === as)).map(semanticId);
    if (absent.length === 0 || others.length === 0) return first;
    const second = await checkout.check(others, ['model'], { ...site, ...withoutUsers(site, absent) });
    return [...second, ...first];
  }).finally(() => run.resources.checkouts.discard());
  // If the checkout could not be set up, that is its only outcome.
  const outcomeFor = (each: Assertion): Outcome | undefined =>
    outcomes.find(({ id }) => id === semanticId(each)) ?? outcomes.find(failed);
  return new Map(assertions.map((each) => [each, outcomeFor(each)]));
}

function withoutUsers({ spec, checks }: Pick<Site, 'spec' | 'checks'>, names: string[]): Pick<Site, 'spec' | 'checks'> {
  const users = Object.fromEntries(Object.entries(spec.users ?? {}).filter(([user]) => !names.includes(user)));
  const logins = names.map(loginId);
  return { spec: { ...spec, users }, checks: checks.filter(({ id }) => !logins.includes(id)) };
}
