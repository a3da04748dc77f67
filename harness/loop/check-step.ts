import { CLEAN_ROOM_ID, failed, holds, notRun, settle, type Outcome } from '../spec/check.js';
import type { Validation } from '../spec/results.js';
import type { Redactor } from '../system/redactor.js';
import { clip, firstLines, plain } from '../system/text.js';
import { runTiers } from '../tiers/index.js';
import { confirmInCleanRoom } from './clean-room.js';
import { judgeDesk } from './judge-desk.js';
import { repairPrompt } from './prompts.js';
import { changesUpTo, guardPaths } from './protection.js';
import type { Run } from './run.js';
import type { AttemptResult } from './surroundings.js';
import { survey } from './survey.js';

const MAX_EVIDENCE_BYTES = 20_000;

/** Checks the workspace, and records the outcomes with the prompt that would repair them. */
export async function check(run: Run): Promise<void> {
  const { job, journal } = run;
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
  journal.record({
    type: 'checked',
    validation: { ...validation, outcomes },
    repairPrompt: result.repairPrompt && run.redactor.redact(result.repairPrompt),
  });

  // A later attempt replays the new recording and passes without a word, so this must outlast the attempt.
  for (const { id, recording } of validation.semantic?.assertions ?? []) {
    if (recording?.state === 'replaced') journal.warn(`The recording of ${id} was replaced. The report has the diff.`);
  }

  const failing = outcomes.filter(failed).map(({ id }) => id);
  const tally = `${outcomes.filter(holds).length} of ${outcomes.length} checks pass`;
  journal.note(failing.length > 0 ? `${tally}; failing: ${firstLines(failing, 5).replaceAll('\n', ', ')}` : tally);
}

async function validate(run: Run): Promise<Validation> {
  const { job, journal } = run;
  const logs = run.path('logs', job.validate ? 'checks' : `attempt-${journal.attempt}`);
  const { tree, committable } = await survey(run);
  const wantsCleanRoom = job.checks.some(({ id }) => id === CLEAN_ROOM_ID);
  // Commands may change the workspace, so what the clean room gets is fixed before they run.
  const commit = job.validate
    ? wantsCleanRoom && (await run.history.begin(committable, 'Workspace'))
    : journal.state.attempts.at(-1)?.turn?.commit;

  const changes = commit ? await changesUpTo(run, commit, tree) : undefined;
  const undoDamage = commit && !job.validate ? guardPaths(run, commit) : undefined;
  const validation = await runTiers({
    ...run.hostFor(run.workspace),
    spec: run.spec,
    tree,
    changes,
    logs,
    cache: run.path('cache'),
    warm: run.warm,
    judge: judgeDesk(run),
    chain: run.chain,
    onStep: (step) => journal.phase('checking', step),
  });
  await undoDamage?.();
  const { outcomes } = validation;
  if (commit) {
    outcomes.push(
      outcomes.every(holds)
        ? await confirmInCleanRoom(run, { commit, changes, logs }, tree)
        : notRun(CLEAN_ROOM_ID, 'an earlier check did not pass'),
    );
  }
  return presentable(validation, run.redactor);
}

/** Evidence comes from the app and the agent: it may hold secrets or control characters, and be of any size. */
function presentable(validation: Validation, redactor: Redactor): Validation {
  const clean = (text: string): string => clip(redactor.redact(plain(text)), MAX_EVIDENCE_BYTES);
  const { outcomes, playwrightGate: gate } = validation;
  return {
    ...validation,
    semantic: validation.semantic && redactor.redactValues(validation.semantic),
    outcomes: outcomes.map((outcome) => ({
      ...outcome,
      warning: outcome.warning && clean(outcome.warning),
      message: outcome.message && clean(outcome.message),
      details: outcome.details && clean(outcome.details),
      detailsForAgent: outcome.detailsForAgent && clean(outcome.detailsForAgent),
    })),
    playwrightGate: gate && {
      ...gate,
      routes: gate.routes.map((route) => ({ ...route, consoleErrors: route.consoleErrors.map(clean) })),
    },
  };
}
