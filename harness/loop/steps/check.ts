import { holds, notRun, ORIGINAL_TESTS_ID, PROOF_ID } from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import { runTiers } from '../../tiers/index.js';
import { withTierServices } from '../../tiers/services/index.js';
import type { Tree } from '../../tiers/tree.js';
import { confirmInCleanRoom } from '../checks/clean-room.js';
import { againstSameTree, confirmFlaky, retryFailures } from '../checks/flaky.js';
import type { Subject } from '../checks/fresh-checkout.js';
import { checkOriginalTests } from '../checks/original-tests.js';
import { checkProof } from '../checks/proof.js';
import { changesUpTo, guardPaths } from '../checks/protected-paths.js';
import { StartingTree } from '../checks/starting-tree.js';
import { presentable, recordChecks, tierContext } from '../checks/workspace-checks.js';
import type { Run } from '../context.js';
import { repairPrompt } from '../prompts/index.js';

/** Checks the workspace as a Vitest suite, and records the outcomes with the prompt that would repair them. */
export async function check(run: Run): Promise<void> {
  const { job, host, recorder, workspace } = run;
  const startedAt = performance.now();
  let validation: Validation = { outcomes: [], commandResults: [] };
  const { outcomes, repairPrompt: prompt } = await host.runAttempt({
    checks: job.checks,
    runChecks: async () => (validation = presentable(await checkAttempt(run), recorder.redactor)).outcomes,
    promptFor: (failures, all) => repairPrompt(job, recorder.state, failures, all),
  });
  const commit = recorder.state.head!;
  recordChecks(run, {
    commit,
    tree: await workspace.history.treeOf(commit),
    durationMs: Math.round(performance.now() - startedAt),
    validation: { ...validation, outcomes },
    repairPrompt: prompt,
  });
}

async function checkAttempt(run: Run): Promise<Validation> {
  const { job, recorder, workspace } = run;
  const { attempt, state } = recorder;
  // An attempt is checked again when its run is continued, and the earlier evidence must stay as it was.
  const earlier = state.validations.filter((checkEvent) => checkEvent.attempt === attempt).length;
  const logs = recorder.path('logs', `attempt-${attempt}${earlier > 0 ? `-check-${earlier + 1}` : ''}`);
  workspace.copyCarriedInto(workspace.folder);
  const { tree } = workspace.scan(await workspace.shippedFiles());
  const commit = state.head!;
  const changes = await changesUpTo(job.spec, workspace.history, state, tree);

  const undoDamage = guardPaths(job.spec, workspace, commit);
  // A retry shares the services, which a command that is not run again may have filled.
  const found = await withTierServices(tierContext(run, tree, changes, logs), async (context) => {
    const firstTry = await runTiers(context);
    return { ...firstTry, outcomes: await retryFailures(context, firstTry, state) };
  });
  const outcomes = againstSameTree(found.outcomes, job.checks, state);
  await undoDamage();
  return checkCommit(run, { commit, changes, logs }, tree, { ...found, outcomes }).finally(() =>
    run.resources.checkouts.discard(),
  );
}

/** The checks on fresh checkouts. Each of them runs only if all before it hold. */
async function checkCommit(run: Run, subject: Subject, tree: Tree, found: Validation): Promise<Validation> {
  const { job, recorder } = run;
  const outcomes = await confirmFlaky(run, subject, found.outcomes);
  const result = { ...found, outcomes };
  const confirmation = await confirmInCleanRoom(run, subject, tree, result);
  outcomes.push(...againstSameTree([confirmation], job.checks, recorder.state));
  const isDue = (id: string): boolean => {
    if (!job.checks.some((planned) => planned.id === id)) return false;
    if (outcomes.every(holds)) return true;
    outcomes.push(notRun(id, 'an earlier check did not pass'));
    return false;
  };
  const start = new StartingTree(run, subject);
  const originals = isDue(ORIGINAL_TESTS_ID) ? await checkOriginalTests(run, subject, start) : undefined;
  if (originals) outcomes.push(originals.outcome);
  const proven = isDue(PROOF_ID) ? await checkProof(run, start, outcomes, originals?.haveHeld) : undefined;
  if (proven) outcomes.push(proven.outcome);
  return { ...result, testChange: originals?.testChange, proof: proven?.proof };
}
