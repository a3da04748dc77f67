import { failed, holds, type Check, type Outcome } from '../../model/check.js';
import { chainOf } from '../../spec/signer.js';
import type { ListedSpec } from '../../spec/spec.js';
import { placeholderUses } from '../../spec/variables.js';
import { count, firstLines, oneLine } from '../../system/text.js';
import { partOf, planTiers, runTiers } from '../../tiers/index.js';
import type { Run } from '../context.js';
import { describeFailures, vendorFailures } from '../prompts/failure-list.js';
import { forAgent } from '../prompts/hide-checks.js';
import { changesUpTo, guardPaths } from './protected-paths.js';
import { presentable, tierContext } from './workspace-checks.js';

/** An agent's shell tool cuts longer output. */
const MAX_OUTPUT_BYTES = 24_000;

export interface CheckReply {
  passed: boolean;
  text: string;
}

/** Runs the visible checks of Tiers 0-2, or those that `asked` names, for the agent. It records no result. */
export async function checkDuringTurn(
  run: Run,
  asked: string[],
  logs: string,
  signal: AbortSignal,
): Promise<CheckReply> {
  const { job, recorder, workspace } = run;
  const spec = withoutHiddenRequests(withoutHiddenCommands(job.spec));
  // With a chain, the app needs a deployment, and its pages could spend HBAR.
  const allowed = ['static', 'commands', ...(chainOf(spec) ? [] : ['routes'])];
  const offered = planTiers(spec).filter(({ hidden, tier }) => !hidden && allowed.includes(tier));
  const names = (word: string, { id }: Check): boolean => id === word || id.startsWith(`${word}:`);
  const unknown = asked.find((word) => !offered.some((check) => names(word, check)));
  if (unknown !== undefined || offered.length === 0) {
    const ids = firstLines([...new Set(offered.map(({ id }) => id))], 200);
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
  const found = await runTiers({
    ...tierContext(run, tree, changes, logs),
    spec: {
      ...partOf(
        spec,
        chosen.map(({ id }) => id),
      ),
      commands: commandsFor(chosen, spec),
    },
    tiers: allowed.slice(0, allowed.findLastIndex((tier) => chosen.some((check) => check.tier === tier)) + 1),
    chain: undefined,
    judge: undefined,
    signal,
    keepsPictures: false,
    onStep: () => {},
    onProgress: undefined,
  }).finally(undoDamage);
  const { outcomes } = presentable(found, recorder.redactor);
  const among = (checks: Check[]): Outcome[] =>
    outcomes.filter((outcome) => checks.some(({ id }) => id === outcome.id));
  return replyTo(run, among(chosen), among(offered));
}

/** A check may need what any command before it has built. */
function commandsFor(chosen: Check[], spec: ListedSpec): ListedSpec['commands'] {
  const later = chosen.filter(({ tier }) => tier !== 'static');
  if (later.some(({ id }) => !id.startsWith('command:'))) return spec.commands;
  const named = partOf(
    spec,
    later.map(({ id }) => id),
  ).commands;
  const last = spec.commands.findLastIndex((command) => named.includes(command));
  return spec.commands.slice(0, last + 1);
}

/** Also without those that say they need one. */
function withoutHiddenCommands(spec: ListedSpec): ListedSpec {
  const isKept = (name: string): boolean =>
    spec.commands.every((each) => each.name !== name || (!each.hidden && (each.needs ?? []).every(isKept)));
  return { ...spec, commands: spec.commands.filter(({ name }) => isKept(name)) };
}

/** Also without what needs a value that one of them captures. */
function withoutHiddenRequests(spec: ListedSpec): ListedSpec {
  const { smoke } = spec;
  if (!smoke?.requests) return spec;
  const lost = new Set<string>();
  const isKept = (each: Pick<Check, 'hidden'> & Required<Pick<Check, 'source'>> & { capture?: object }): boolean => {
    if (!each.hidden && !placeholderUses(each, each.source).some(({ placeholder }) => lost.has(placeholder)))
      return true;
    for (const name of Object.keys(each.capture ?? {})) lost.add(name);
    return false;
  };
  return { ...spec, smoke: { ...smoke, requests: smoke.requests.filter(isKept), routes: smoke.routes.filter(isKept) } };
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
