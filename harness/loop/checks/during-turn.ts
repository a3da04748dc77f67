import { failed, FREE, holds, idsOf, type Check, type Outcome } from '../../model/check.js';
import { count, firstLines, oneLine } from '../../system/text.js';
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

/** Runs the visible checks that are free, or those that `asked` names, for the agent. It records no result. */
export async function checkDuringTurn(
  run: Run,
  asked: string[],
  logs: string,
  signal: AbortSignal,
): Promise<CheckReply> {
  const { job, recorder, workspace } = run;
  const offered = withoutDependants(freeChecks(job.checks), ({ hidden }) => hidden === true);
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
  const quiet = { onStep: (): void => {}, onProgress: undefined };
  const found = await runChecks({ ...site, ...quiet }, idsOf(chosen), FREE).finally(undoDamage);
  const { outcomes } = presentable(found, recorder.redactor);
  const among = (checks: Check[]): Outcome[] =>
    outcomes.filter((outcome) => checks.some(({ id }) => id === outcome.id));
  return replyTo(run, among(chosen), among(offered));
}

async function replyTo({ job, recorder, workspace }: Run, chosen: Outcome[], all: Outcome[]): Promise<CheckReply> {
  const notRun = chosen.filter(({ status }) => status === 'not-run');
  // What was asked for may have been held back by another check.
  const failures = forAgent((notRun.length > 0 ? all : chosen).filter(failed), job.checks);
  await vendorFailures(workspace.folder, failures);
  const tally = `${chosen.filter(holds).length} of ${count(chosen.length, 'check')} pass`;
  recorder.note(`The agent ran the checks: ${tally}`);
  const blocks = [
    failures.length > 0 && describeFailures(failures, MAX_OUTPUT_BYTES),
    firstLines(
      notRun.map(({ id, message }) => `${id}: ${message}`),
      10,
    ),
    `${tally}. This is not the verdict: every check runs again when you stop.`,
  ];
  return { passed: chosen.length > 0 && chosen.every(holds), text: blocks.filter(Boolean).join('\n\n') };
}
