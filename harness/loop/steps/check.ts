import path from 'node:path';
import {
  CLEAN_ROOM_ID,
  failed,
  holds,
  notRun,
  ORIGINAL_TESTS_ID,
  PROOF_ID,
  settle,
  type Outcome,
} from '../../model/check.js';
import type { Validation } from '../../model/results.js';
import type { Redactor } from '../../system/redactor.js';
import { clip, firstFew, plain } from '../../system/text.js';
import { runTiers } from '../../tiers/index.js';
import type { TierContext } from '../../tiers/tier.js';
import type { Tree } from '../../tiers/tree.js';
import { bringCarried } from '../files/carry-files.js';
import type { Subject } from '../checks/fresh-checkout.js';
import { checkOriginalTests } from '../checks/original-tests.js';
import { checkProof } from '../checks/proof.js';
import { StartingTree } from '../checks/starting-tree.js';
import { confirmInCleanRoom } from '../checks/clean-room.js';
import { againstSameTree, confirmFlaky, failingPart, RETRIED_TIERS, withRetries } from '../checks/flaky.js';
import { judgeDesk } from '../checks/judge-adapter.js';
import { repairPrompt } from '../prompts/index.js';
import { changesUpTo, guardPaths } from '../checks/protected-paths.js';
import type { Run } from '../context.js';
import type { AttemptResult } from '../host.js';
import { survey } from '../files/snapshot.js';

const MAX_EVIDENCE_BYTES = 20_000;

/** Checks the workspace, and records the outcomes with the prompt that would repair them. */
export async function check(run: Run): Promise<void> {
  const { job, journal } = run;
  const startedAt = performance.now();
  let validation: Validation = { outcomes: [], commandResults: [] };
  const runChecks = async (): Promise<Outcome[]> => (validation = await validate(run)).outcomes;
  const result: AttemptResult = job.validate
    ? { outcomes: await runChecks() }
    : await run.surroundings.runAttempt({
        checks: job.checks,
        runChecks,
        promptFor: (failures, outcomes) => repairPrompt(job, journal.state, failures, outcomes),
      });
  const outcomes = settle(job.checks, result.outcomes);
  const commit = journal.state.head;
  journal.record({
    type: 'checked',
    commit,
    tree: commit && (await run.history.treeOf(commit)),
    durationMs: Math.round(performance.now() - startedAt),
    validation: { ...validation, outcomes },
    repairPrompt: result.repairPrompt && run.redactor.redact(result.repairPrompt),
  });

  // A later attempt replays the new recording and passes without a word, so these must outlast the attempt.
  for (const { id, recording } of validation.semantic?.assertions ?? []) {
    if (recording?.state === 'replaced') journal.warn(`The recording of ${id} was replaced. The report has the diff.`);
  }
  const flaky = outcomes.filter(({ status }) => status === 'flaky').map(({ id }) => id);
  if (flaky.length > 0) journal.warn(`Flaky in attempt ${journal.attempt}: ${firstFew(flaky, 5)}.`);

  const failing = outcomes.filter(failed).map(({ id }) => id);
  const tally = `${outcomes.filter(holds).length} of ${outcomes.length} checks pass`;
  journal.note(failing.length > 0 ? `${tally}; failing: ${firstFew(failing, 5)}` : tally);
}

async function validate(run: Run): Promise<Validation> {
  const { job, journal } = run;
  const logs = run.path('logs', logsFolder(run));
  if (!job.validate) bringCarried(run, run.workspace);
  const { tree, committable } = await survey(run);
  const wantsCleanRoom = job.checks.some(({ id }) => id === CLEAN_ROOM_ID);
  // Commands may change the workspace, so what the clean room gets is fixed before they run.
  const commit = job.validate
    ? wantsCleanRoom && (await run.history.begin(committable, 'Workspace'))
    : journal.state.head;

  const changes = commit ? await changesUpTo(run, commit, tree) : undefined;
  const undoDamage = commit && !job.validate ? guardPaths(run, commit) : undefined;
  const context: TierContext = {
    ...run.hostFor(run.workspace),
    spec: run.spec,
    tree,
    changes,
    tiers: job.validate?.tiers,
    logs,
    cache: run.cache,
    warm: run.warm,
    judge: judgeDesk(run),
    chain: run.chain,
    onStep: (step) => journal.phase('checking', step),
  };
  const validation = await runTiers(context);
  const outcomes = againstSameTree(await retryFailures(run, context, validation), job.checks, journal.state);
  await undoDamage?.();
  const found = { ...validation, outcomes };
  return presentable(commit ? await checkCommit(run, { commit, changes, logs }, tree, found) : found, run.redactor);
}

/** The checks on fresh checkouts. Each of them runs only if all before it hold. */
async function checkCommit(run: Run, subject: Subject, tree: Tree, found: Validation): Promise<Validation> {
  const { job, journal } = run;
  const outcomes = await confirmFlaky(run, subject, found.outcomes);
  const result = { ...found, outcomes };
  const isDue = (id: string): boolean => {
    if (!job.checks.some((planned) => planned.id === id)) return false;
    if (outcomes.every(holds)) return true;
    outcomes.push(notRun(id, 'an earlier check did not pass'));
    return false;
  };
  if (isDue(CLEAN_ROOM_ID)) {
    const confirmation = await confirmInCleanRoom(run, subject, tree, found.semantic);
    outcomes.push(...againstSameTree([confirmation], job.checks, journal.state));
  }
  const start = new StartingTree(run, subject);
  const originals = isDue(ORIGINAL_TESTS_ID) ? await checkOriginalTests(run, subject, start) : undefined;
  if (originals) outcomes.push(originals.outcome);
  const proven = isDue(PROOF_ID) ? await checkProof(run, start, outcomes, originals?.haveHeld) : undefined;
  if (proven) outcomes.push(proven.outcome);
  return { ...result, testChange: originals?.testChange, proof: proven?.proof };
}

/** An attempt is checked again when its run is continued, and the earlier evidence must stay as it was. */
function logsFolder({ job, journal: { attempt, state } }: Run): string {
  const earlier = state.rounds.filter((round) => round.attempt === attempt).length;
  return job.validate ? 'checks' : `attempt-${attempt}${earlier > 0 ? `-check-${earlier + 1}` : ''}`;
}

/** A failure that is about to cost a turn is run once more. With a chain it is not, since a retry could spend HBAR. */
async function retryFailures(run: Run, context: TierContext, validation: Validation): Promise<Outcome[]> {
  const { job, journal, chain } = run;
  const { leg, plan } = journal.state;
  const isWorthIt = job.spec.retryFailures && !chain && leg !== undefined && leg.attempts.length < plan.maxAttempts;
  const spec = isWorthIt ? failingPart(job.spec, job.checks, validation) : undefined;
  if (!spec) return validation.outcomes;
  const retried = await runTiers({
    ...context,
    spec,
    tiers: RETRIED_TIERS,
    logs: path.join(context.logs, 'retry'),
    onStep: (step) => journal.phase('checking', `${step}, again`),
  });
  return withRetries(validation.outcomes, retried.outcomes);
}

/** Evidence comes from the app and the agent: it may hold secrets or control characters, and be of any size. */
function presentable(validation: Validation, redactor: Redactor): Validation {
  const clean = (text: string): string => clip(redactor.redact(plain(text)), MAX_EVIDENCE_BYTES);
  const { outcomes, playwrightGate: gate } = validation;
  return {
    ...validation,
    commandResults: redactor.redactValues(validation.commandResults),
    testChange: redactor.redactValues(validation.testChange),
    semantic: validation.semantic && redactor.redactValues(validation.semantic),
    outcomes: outcomes.map((outcome) => ({
      ...outcome,
      warning: outcome.warning && clean(outcome.warning),
      message: outcome.message && clean(outcome.message),
      details: outcome.details && clean(outcome.details),
      detailsForAgent: outcome.detailsForAgent && clean(outcome.detailsForAgent),
    })),
    playwrightGate: gate && {
      ...redactor.redactValues(gate),
      routes: gate.routes.map((route) => ({ ...route, consoleErrors: route.consoleErrors.map(clean) })),
    },
  };
}
