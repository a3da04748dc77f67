import path from 'node:path';
import { prepareRecords } from '../../coverage/records.js';
import { groupByCause } from '../../model/causes.js';
import {
  CLEAN_ROOM_ID,
  evidenceOf,
  failed,
  holds,
  idsOf,
  notRun,
  outcomeOf,
  spendsFunds,
  type Defect,
  type Outcome,
} from '../../model/check.js';
import type { Coverage, RouteResult, Validation } from '../../model/results.js';
import { withScratch } from '../../system/scratch.js';
import { firstLines, indent } from '../../system/text.js';
import type { Tree } from '../../tiers/tree.js';
import { idsWith } from '../../verdict/comparison.js';
import type { CheckContext } from '../context.js';
import { forAgent } from '../prompts/hide-checks.js';
import { retriableIds } from './flaky.js';
import { repeatableChecks } from './free-checks.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';
import { changedSources, coverageOf } from './unrun-changes.js';

const MAX_TRIES_FOR_FLAKY = 5;

export interface Confirmation {
  outcome: Outcome;
  /** The failures of its earlier tries, if a later one passed. */
  passedLater: Outcome[];
  coverage?: Coverage;
  /** With pictures, if the earlier checks took none. */
  routes?: RouteResult[];
}

interface Try {
  outcomes: Outcome[];
  routes: RouteResult[];
  coverage?: Coverage;
}

/** Runs every tier again on the commit alone. Tier 3 only replays its recordings. */
export async function confirmInCleanRoom(
  context: CheckContext,
  subject: Subject,
  tree: Tree,
  earlier: Validation,
): Promise<Confirmation> {
  const skipped = (reason: string): Confirmation => ({ outcome: notRun(CLEAN_ROOM_ID, reason), passedLater: [] });
  if (!earlier.outcomes.every(holds)) return skipped('an earlier check did not pass');
  const startedAt = performance.now();
  const tries = await tryCleanRooms(context, subject, earlier);
  const { outcomes, routes } = tries.at(-1)!;
  const failures = outcomes.filter(failed);
  const unproven = outcomes.find((outcome) => !holds(outcome));
  if (unproven && failures.length === 0) return skipped(`${unproven.id} gave no result in the clean room`);
  const defect = unproven && (await explain(context, subject, tree, failures));
  const outcome = outcomeOf(CLEAN_ROOM_ID, defect, performance.now() - startedAt);
  if (defect) return { outcome, passedLater: [], routes };
  const passedLater = tries.flatMap((each) => each.outcomes).filter(failed);
  return { outcome, passedLater, routes, coverage: tries[0]!.coverage };
}

/** Each try owes nothing to an earlier checkout. A run has a second one before it pays for a repair. */
async function tryCleanRooms(context: CheckContext, subject: Subject, earlier: Validation): Promise<Try[]> {
  const { job, resources } = context;
  const ids = idsOf(repeatableChecks(job.checks, earlier));
  const isFree = !spendsFunds(job.checks);
  const retriable = job.spec.retryFailures && !job.validate && isFree ? retriableIds(job.checks) : [];
  const flaky = idsWith('flaky', earlier.outcomes);
  const picturesRoutes = !earlier.playwrightGate?.routes.some(({ picture }) => picture);
  const tries: Try[] = [];
  for (;;) {
    resources.checkouts.discard();
    // Only the first try is measured, in case measuring is what fails a check.
    const isMeasured = tries.length === 0 && (await changedSources(context, subject.commit)).length > 0;
    tries.push(await tryCleanRoom(context, subject, ids, { isMeasured, picturesRoutes }));
    const failing = idsOf(tries.at(-1)!.outcomes.filter(failed));
    const triesFor = (id: string): number =>
      flaky.includes(id) ? MAX_TRIES_FOR_FLAKY : retriable.includes(id) ? 2 : 1;
    if (failing.length === 0 || failing.some((id) => tries.length >= triesFor(id))) return tries;
  }
}

function tryCleanRoom(
  context: CheckContext,
  subject: Subject,
  ids: string[],
  { isMeasured, picturesRoutes }: { isMeasured: boolean; picturesRoutes: boolean },
): Promise<Try> {
  return withFreshCheckout(context, subject, 'clean room', async ({ check, routes, folder: checkout }) => {
    if (!isMeasured) return { outcomes: await check(ids, ['funds'], { picturesRoutes }), routes };
    return withScratch('coverage', async (records) => {
      prepareRecords(records);
      const outcomes = await check(ids, ['funds'], { picturesRoutes, coverage: records });
      return { outcomes, routes, coverage: await coverageOf(context, subject.commit, { checkout, records }) };
    });
  });
}

async function explain(
  { job, workspace }: CheckContext,
  { commit }: Subject,
  tree: Tree,
  failures: Outcome[],
): Promise<Defect> {
  const ignored = leftOut(tree, await workspace.history.filesOf(commit));
  const visible = forAgent(failures, job.checks);
  return {
    message: 'The checks pass in the workspace, but not on a fresh checkout of its commit.',
    details: detailsOf(failures, ignored),
    detailsForAgent: detailsOf(visible, ignored),
    attachments: groupByCause(visible).flatMap((failure) => failure.attachments ?? []),
  };
}

/** The topmost files and folders of the workspace of which the commit has nothing. */
function leftOut(workspace: Tree, committed: string[]): string[] {
  const kept = new Set(['.', ...committed]);
  for (const file of kept) kept.add(path.dirname(file));
  return workspace.entries.filter((entry) => !kept.has(entry) && kept.has(path.dirname(entry)) && entry !== '.git');
}

function detailsOf(failures: Outcome[], ignored: string[]): string {
  return [
    'The usual causes are a source file that git ignores, a package that is used but not declared, and an absolute path.',
    ...(ignored.length > 0 ? [`In the workspace but not in the commit:\n${indent(firstLines(ignored, 20), 2)}`] : []),
    ...groupByCause(failures).map(
      (failure) => `${failure.id}\n${indent(evidenceOf({ ...failure, attachments: [] }), 2)}`,
    ),
  ].join('\n\n');
}
