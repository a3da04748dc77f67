import path from 'node:path';
import {
  ANY_COST,
  failed,
  holds,
  idsOf,
  notRun,
  ORIGINAL_TESTS_ID,
  PROOF_ID,
  spendsFunds,
  type Outcome,
} from '../../model/check.js';
import type { RouteResult, Validation } from '../../model/results.js';
import { runChecks } from '../../tiers/index.js';
import { withTierServices } from '../../tiers/services/index.js';
import type { Tree } from '../../tiers/tree.js';
import { withBefore } from '../../verdict/comparison.js';
import { changedFiles } from '../../workspace/changed-files.js';
import { confirmInCleanRoom } from '../checks/clean-room.js';
import { checkNothingDropped } from '../checks/dropped-work.js';
import { againstSameTree, asFlaky, retryFailures, settleFlaky } from '../checks/flaky.js';
import { freeChecks } from '../checks/free-checks.js';
import type { Subject } from '../checks/fresh-checkout.js';
import { checkOriginalTests } from '../checks/original-tests.js';
import { checkProof } from '../checks/proof.js';
import { changesUpTo, guardPaths } from '../checks/protected-paths.js';
import { StartingTree } from '../checks/starting-tree.js';
import { survey } from '../checks/survey.js';
import { presentable, recordChecks, siteOf } from '../checks/workspace-checks.js';
import type { Run } from '../context.js';
import { repairPrompt } from '../prompts/index.js';

/** Checks the workspace as a Vitest suite, and records the outcomes with the prompt that would repair them. */
export async function check(stated: Run): Promise<void> {
  const { host, recorder, workspace } = stated;
  const startedAt = performance.now();
  const work = await readWork(stated);
  const { commit, changes, logs } = work.subject;
  const undoDamage = guardPaths(stated.job.spec, workspace, commit);
  const job = await survey(
    stated,
    siteOf(stated, work.tree, changes, path.join(logs, 'survey')),
    new StartingTree(stated, work.subject),
  );
  const run = { ...stated, job };
  let validation: Validation = { outcomes: [], commandResults: [] };
  const { outcomes, repairPrompt: prompt } = await host.runAttempt({
    checks: job.checks,
    runChecks: async () =>
      (validation = presentable(await checkAttempt(run, work, undoDamage), recorder.redactor)).outcomes,
    promptFor: (failures, all) => repairPrompt(job, recorder.state, failures, all),
  });
  recordChecks(run, {
    commit,
    tree: await workspace.history.treeOf(commit),
    durationMs: Math.round(performance.now() - startedAt),
    validation: {
      ...validation,
      outcomes,
      changes: await changedFiles(workspace.history.gitDir, recorder.state.seeded!.baseCommit, commit),
      picturesBefore: run.resources.survey?.pictures,
    },
    repairPrompt: prompt,
  });
}

/** The workspace before any check has run in it. */
interface Work {
  subject: Subject;
  tree: Tree;
  dropped: Outcome | undefined;
}

async function readWork(run: Run): Promise<Work> {
  const { job, recorder, workspace } = run;
  const { attempt, state } = recorder;
  // An attempt is checked again when its run is continued, and the earlier evidence must stay as it was.
  const earlier = state.validations.filter((checked) => checked.attempt === attempt).length;
  const logs = recorder.path('logs', `attempt-${attempt}${earlier > 0 ? `-check-${earlier + 1}` : ''}`);
  workspace.copyCarriedInto(workspace.folder);
  const shipped = await workspace.shippedFiles();
  const { tree } = workspace.scan(shipped);
  const changes = await changesUpTo(job.spec, workspace.history, state, tree);
  return { subject: { commit: state.head!, changes, logs }, tree, dropped: checkNothingDropped(run, shipped) };
}

async function checkAttempt(
  run: Run,
  { subject, tree, dropped }: Work,
  undoDamage: () => Promise<void>,
): Promise<Validation> {
  const { job, recorder } = run;
  const own = siteOf(run, tree, subject.changes, subject.logs);
  // A tier cannot tell whether its second try failed in a way that is tolerated.
  const isRetried = job.spec.retryFailures && !own.tolerate && !spendsFunds(job.checks);
  // Until the last attempt, only a tree that reaches the clean room is reported, and it is pictured there.
  const picturesRoutes = isLastAttempt(run);
  // A retry shares the services, which a command that is not run again may have filled.
  const found = await withTierServices({ ...own, isRetried, picturesRoutes }, async (site) =>
    retryFailures(site, await runChecks(site, idsOf(job.checks), ANY_COST)),
  );
  await undoDamage();
  const start = new StartingTree(run, subject);
  try {
    const outcomes = await settleFlaky(
      run,
      subject,
      start.subject,
      againstSameTree(found.outcomes, job.checks, recorder.state),
    );
    const confirmed = dropped
      ? { ...found, outcomes: [...outcomes, dropped] }
      : await confirm(run, subject, start, tree, { ...found, outcomes });
    return await compare(run, subject, start, confirmed);
  } finally {
    run.resources.checkouts.discard();
  }
}

/** Adds the clean room's outcome. A check that failed only in some of its tries is flaky. */
async function confirm(
  run: Run,
  subject: Subject,
  start: StartingTree,
  tree: Tree,
  found: Validation,
): Promise<Validation> {
  const { outcome: confirmation, passedLater, coverage, routes } = await confirmInCleanRoom(run, subject, tree, found);
  const shown = { ...withPictures(found, routes), coverage };
  if (passedLater.length === 0) return { ...shown, outcomes: [...found.outcomes, confirmation] };
  const marked = found.outcomes.map((outcome) => {
    const failure = outcome.isFlaky ? undefined : passedLater.find(({ id }) => id === outcome.id);
    return failure ? asFlaky(failure, 'it passed in a second clean room') : outcome;
  });
  const settled = await settleFlaky(run, subject, start.subject, marked);
  return { ...shown, outcomes: [...settled, confirmation] };
}

function withPictures(found: Validation, pictured: RouteResult[] = []): Validation {
  const { playwrightGate: gate } = found;
  const pictureOf = ({ name }: RouteResult): string | undefined => pictured.find((each) => each.name === name)?.picture;
  const routes = gate?.routes.map((route) => ({ ...route, picture: route.picture ?? pictureOf(route) })) ?? [];
  return { ...found, playwrightGate: gate && { ...gate, routes } };
}

function isLastAttempt({ recorder }: Run): boolean {
  const { current, plan } = recorder.state;
  return current!.attempts.length >= plan.maxAttempts;
}

/** Compares with the starting tree: passes, to see what they prove, and failures, to see whether they are new. */
async function compare(run: Run, subject: Subject, start: StartingTree, found: Validation): Promise<Validation> {
  const { checks } = run.job;
  const isGuarded = found.outcomes.every(holds) && idsOf(checks).includes(ORIGINAL_TESTS_ID);
  const originals = isGuarded ? await checkOriginalTests(run, subject, start) : undefined;
  const outcomes = [...found.outcomes, ...(originals ? [originals.outcome] : [])];
  const result = { ...found, outcomes, testChange: originals?.testChange };
  if (outcomes.every(holds))
    return checkProof({ run, subject, start, found: result, haveOriginalTestsHeld: originals?.haveHeld ?? false });

  const failing = idsOf(outcomes.filter(failed));
  const comparable = freeChecks(checks).filter(
    ({ id, isNew, isExternal }) => failing.includes(id) && !isNew && !isExternal,
  );
  // In watch mode the user goes on from the last attempt, with a warm server that a checkout would stop.
  if (!run.host.watch || !isLastAttempt(run)) await start.checkIfPossible(comparable);
  const skipped = [ORIGINAL_TESTS_ID, PROOF_ID].filter(
    (id) => idsOf(checks).includes(id) && id !== originals?.outcome.id,
  );
  const heldBack = skipped.map((id) => notRun(id, 'an earlier check did not pass'));
  const absent = idsOf(checks.filter(({ isNew }) => isNew));
  const compared = withBefore(outcomes, start.outcomes).map((each): Outcome =>
    failed(each) && absent.includes(each.id) ? { ...each, before: 'absent' } : each,
  );
  return { ...result, outcomes: [...compared, ...heldBack] };
}
