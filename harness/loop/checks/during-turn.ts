import { checkId, failed, FREE, holds, idsOf, type Check, type Outcome } from '../../model/check.js';
import { latestFailures } from '../../store/assertions.js';
import { latestOutcomes } from '../../store/state.js';
import { count, firstFew, firstLines, oneLine } from '../../system/text.js';
import { withoutDependants } from '../../tiers/choose.js';
import { runChecks } from '../../tiers/index.js';
import type { Run } from '../context.js';
import { describeFailures, vendorFailures } from '../prompts/failure-list.js';
import { forAgent } from '../prompts/hide-checks.js';
import { freeChecks } from './free-checks.js';
import { changesUpTo, guardPaths } from './protected-paths.js';
import { presentable, siteOf } from './workspace-checks.js';

/** An agent's shell tool cuts longer output. */
const MAX_OUTPUT_BYTES = 24_000;

export interface CheckReply {
  passed: boolean;
  text: string;
}

/** Runs the visible checks that are free and the failed assertions, or those that `asked` names. It records no result. */
export async function checkDuringTurn(
  run: Run,
  asked: string[],
  logs: string,
  signal: AbortSignal,
): Promise<CheckReply> {
  const { job, recorder, workspace } = run;
  const offered = offeredChecks(run);
  const names = (word: string, { id }: Check): boolean => id === word || id.startsWith(`${word}:`);
  const unknown = asked.find((word) => !offered.some((check) => names(word, check)));
  if (unknown !== undefined || offered.length === 0) {
    const ids = firstLines(idsOf(offered), 200);
    return {
      passed: false,
      text: `No check that you can run has the id "${oneLine(unknown ?? '', 200)}". These do:\n${ids}`,
    };
  }
  const chosen = offered.filter((check) => asked.length === 0 || asked.some((word) => names(word, check)));

  const snapshot = await workspace.snapshot();
  const { tree } = workspace.scan(await workspace.shippedFiles());
  const changes = await changesUpTo(job.spec, workspace.history, recorder.state, tree, snapshot);
  const undoDamage = guardPaths(job.spec, workspace, snapshot);
  const site = { ...siteOf(run, tree, changes, logs), checks: offered, signal, keepsPictures: false };
  const judge = site.judge && { ...site.judge, replaysFailures: true as const };
  const quiet = { onStep: (): void => {}, onProgress: undefined };
  const found = await runChecks({ ...site, ...quiet, judge }, idsOf(chosen), FREE).finally(undoDamage);
  const { outcomes } = presentable(found, recorder.redactor);
  const among = (checks: Check[]): Outcome[] =>
    outcomes.filter((outcome) => checks.some(({ id }) => id === outcome.id));
  return replyTo(run, among(chosen), among(offered));
}

/** Of the assertions, only those whose failure the agent has been shown, and that can be replayed for nothing. */
function offeredChecks({ job, recorder }: Run): Check[] {
  const failing = idsOf(latestOutcomes(recorder.state).filter(failed));
  const replayable = [...latestFailures(recorder.state).values()]
    .filter(({ by, reproduction, replayFailure }) => reproduction ?? (by === 'replay' || replayFailure !== undefined))
    .map(({ id }) => checkId('semantic', id));
  const free = idsOf(freeChecks(job.checks));
  const isOffered = ({ id, cost }: Check): boolean =>
    free.includes(id) || (cost === 'model' && failing.includes(id) && replayable.includes(id));
  return withoutDependants(job.checks, (check) => check.hidden === true || !isOffered(check));
}

async function replyTo({ job, recorder, workspace }: Run, chosen: Outcome[], all: Outcome[]): Promise<CheckReply> {
  const notRun = chosen.filter(({ status }) => status === 'not-run');
  // What was asked for may have been held back by another check.
  const failures = forAgent((notRun.length > 0 ? all : chosen).filter(failed), job.checks);
  await vendorFailures(workspace.folder, failures);
  const tally = `${chosen.filter(holds).length} of ${count(chosen.length, 'check')} pass`;
  recorder.note(`The agent ran the checks: ${tally}`);
  const assertions = idsOf(job.checks.filter(({ tier, hidden }) => tier === 'semantic' && !hidden));
  const unchecked = assertions.filter((id) => !idsOf(chosen).includes(id));
  const blocks = [
    failures.length > 0 && describeFailures(failures, MAX_OUTPUT_BYTES),
    firstLines(
      notRun.map(({ id, message }) => `${id}: ${message}`),
      10,
    ),
    failures.some(({ id }) => assertions.includes(id)) &&
      "An assertion is checked here by the judge's earlier steps. If they no longer fit the page, it will look again.",
    unchecked.length > 0 && `These assertions were not checked here: ${firstFew(unchecked, 20)}`,
    `${tally}. This is not the verdict: every check runs again when you stop.`,
  ];
  return { passed: chosen.length > 0 && chosen.every(holds), text: blocks.filter(Boolean).join('\n\n') };
}
