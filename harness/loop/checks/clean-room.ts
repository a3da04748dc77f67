import path from 'node:path';
import { groupByCause } from '../../model/causes.js';
import {
  CLEAN_ROOM_ID,
  evidenceOf,
  failed,
  holds,
  notRun,
  outcomeOf,
  type Defect,
  type Outcome,
} from '../../model/check.js';
import type { SemanticResult, Validation } from '../../model/results.js';
import { chainOf, getsWallet } from '../../spec/signer.js';
import type { ListedSpec } from '../../spec/spec.js';
import { firstFew, firstLines, indent } from '../../system/text.js';
import type { Tree } from '../../tiers/tree.js';
import type { CheckContext } from '../context.js';
import { forAgent } from '../prompts/hide-checks.js';
import { withFreshCheckout, type Subject } from './fresh-checkout.js';
import { judgeAdapter } from './judge-adapter.js';

/** Runs every tier again on the commit alone. Tier 3 only replays its recordings. */
export async function confirmInCleanRoom(
  context: CheckContext,
  subject: Subject,
  tree: Tree,
  earlier: Validation,
): Promise<Outcome> {
  if (!earlier.outcomes.every(holds)) return notRun(CLEAN_ROOM_ID, 'an earlier check did not pass');
  const { job, workspace, resources } = context;
  const startedAt = performance.now();
  const judge = judgeAdapter(context);
  const spec = withReplaysOnly(job.spec, earlier.semantic);
  // The clean room itself owes nothing to an earlier checkout.
  resources.checkouts.discard();
  const outcomes = await withFreshCheckout(context, subject, 'clean room', ({ check }) =>
    check({ spec, chain: resources.chain, judge: judge && { ...judge, mode: 'frozen' } }),
  );

  const failures = outcomes.filter(failed);
  const unproven = outcomes.find((outcome) => !holds(outcome));
  if (unproven && failures.length === 0)
    return notRun(CLEAN_ROOM_ID, `${unproven.id} gave no result in the clean room`);
  if (!unproven) return outcomeOf(CLEAN_ROOM_ID, undefined, performance.now() - startedAt);
  const ignored = leftOut(tree, await workspace.history.filesOf(subject.commit));
  const visible = forAgent(failures, job.checks);
  const attachments = groupByCause(visible).flatMap((failure) => failure.attachments ?? []);
  const about = (some: Outcome[]): Defect => defectOf(some, ignored, workspace.submodules);
  const defect = { ...about(failures), detailsForAgent: about(visible).details, attachments };
  return outcomeOf(CLEAN_ROOM_ID, defect, performance.now() - startedAt);
}

/** Keeps the assertions whose recording has just passed in the workspace, unless it could spend real HBAR. */
function withReplaysOnly(spec: ListedSpec, graded: SemanticResult | undefined): ListedSpec {
  const recorded = (graded?.assertions ?? [])
    .filter(({ passed, by, recording }) => passed && (by === 'replay' || (recording && recording.state !== 'not-kept')))
    .map(({ id }) => id);
  const costsHbar = chainOf(spec)?.network === 'testnet';
  const assertions = (spec.contract?.assertions ?? []).filter(
    (assertion) => recorded.includes(assertion.id) && !(costsHbar && getsWallet(spec, assertion)),
  );
  return { ...spec, contract: spec.contract && { ...spec.contract, assertions } };
}

/** The topmost files and folders of the workspace of which the commit has nothing. */
function leftOut(workspace: Tree, committed: string[]): string[] {
  const kept = new Set(['.', ...committed]);
  for (const file of kept) kept.add(path.dirname(file));
  return workspace.entries.filter((entry) => !kept.has(entry) && kept.has(path.dirname(entry)) && entry !== '.git');
}

function defectOf(failures: Outcome[], ignored: string[], submodules: string[]): Defect {
  const details = [
    'The usual causes are a source file that git ignores, a package that is used but not declared, an absolute path, and a file that holds a key and so was not committed.',
    ...(submodules.length > 0 ? [`No change inside a submodule is committed: ${firstFew(submodules, 20)}.`] : []),
    ...(ignored.length > 0 ? [`In the workspace but not in the commit:\n${indent(firstLines(ignored, 20), 2)}`] : []),
    ...groupByCause(failures).map(
      (failure) => `${failure.id}\n${indent(evidenceOf({ ...failure, attachments: [] }), 2)}`,
    ),
  ];
  return {
    message: 'The checks pass in the workspace, but not on a fresh checkout of its commit.',
    details: details.join('\n\n'),
  };
}
