import { redactorFor } from '../job/environments.js';
import type { Job, ValidateOptions } from '../job/job.js';
import { planOf } from '../job/plan.js';
import { ANY_COST, describeUnapproved, holds, idsOf, type Outcome } from '../model/check.js';
import { describeUnverifiable } from '../model/results.js';
import type { Verdict } from '../report/verdict.js';
import { IDENTIFIER_KEYS, type Ending } from '../store/events.js';
import { runAt } from '../store/find-run.js';
import { latestOutcomes } from '../store/state.js';
import { isInside } from '../system/scratch.js';
import { cacheOnDisk } from '../tiers/commands/command-cache.js';
import { runChecks } from '../tiers/index.js';
import type { Site } from '../tiers/tier.js';
import { usersGit } from '../workspace/git.js';
import { Agents } from './agent/agents.js';
import { confirmInCleanRoom } from './checks/clean-room.js';
import { requireCodeSandbox } from '../job/code-sandbox.js';
import { CheckResources } from './checks/resources.js';
import { withFoundPages } from './checks/survey.js';
import { failingEarly } from './checks/suspects.js';
import { presentable, recordChecks, siteOf } from './checks/workspace-checks.js';
import type { CheckContext } from './context.js';
import { describeLeftOut, readCheckout, scopeOf } from './copy/checkout.js';
import { claimCopy, type Copy } from './copy/copy.js';
import { CopyResources } from './copy/resources.js';
import { updateCopy } from './copy/update.js';
import { Workspace } from './files/workspace.js';
import type { LoopHost } from './host.js';
import { Recorder } from './recorder.js';
import { endingOf, release, verdictOf } from './steps/finish.js';
import { setUpPlugins, tearDownPlugins } from './steps/plugins.js';
import { requireJudge, requirePort } from './steps/prerequisites.js';

/** `harness validate`, and a save in watch mode: checks a folder or its copy once, with no generator. */
export async function validate(
  job: Job,
  options: ValidateOptions,
  directory: string,
  host: LoopHost,
): Promise<Verdict> {
  const { workspace: folder } = options;
  const redactor = redactorFor(host.env, job.spec);
  const recorder = new Recorder(job, directory, redactor, host.onEvent);
  const usersFolder = runAt(folder) ? undefined : folder;
  const isDevelopers = usersFolder !== undefined && !isInside(job.spec.runs, folder);
  const copy = isDevelopers && needsCopy(job) ? await claimCopy(folder, host.env) : undefined;
  redactor.pathPrefix = copy?.prefix;
  const resources = copy
    ? new CopyResources(job, host, recorder, copy, scopeOf(job.spec, folder))
    : new CheckResources(job, host, recorder, cacheOnDisk(folder, host.env), usersFolder);
  const workspace = new Workspace(copy?.pathOf(folder) ?? folder, job.spec, recorder);
  const context = { job, host, recorder, workspace, agents: new Agents(job, recorder, host), resources };

  const plan = { ...planOf(job, directory), mode: 'validate' as const, workspace: folder, increments: [] };
  recorder.record({ type: 'run-started', ...plan, inProject: [] });
  host.onWarning((message) => recorder.warn(message));
  let leftOut: string | undefined;
  const check = async (): Promise<Ending> => {
    recorder.phase('starting');
    leftOut = copy && (await bringOver(context, copy, options));
    return checkFolder(context, options, isDevelopers);
  };
  const ending = await check().catch((error: unknown) => endingOf(host.signal.reason ?? error, directory));
  if (leftOut && ending.kind !== 'passed') recorder.warn(leftOut);
  await tearDownPlugins(context);
  await release(context);
  // In watch mode, a server still runs there.
  if (!host.watch) copy?.release();
  // A validation is meant to be quick, so `harness report` makes its page.
  return verdictOf(recorder.finish(ending));
}

/** An app that runs in the user's own folder could destroy data that git cannot restore. */
function needsCopy({ inPlace, spec }: Job): boolean {
  return inPlace === undefined
    ? Boolean(
        spec.services ??
        spec.reset ??
        (spec.smoke?.server.external ? spec.commands.some(({ discovered }) => discovered) : spec.smoke),
      )
    : !inPlace;
}

/** Returns a note on what the copy lacks, if anything. */
async function bringOver(
  { job, host }: CheckContext,
  copy: Copy,
  options: ValidateOptions,
): Promise<string | undefined> {
  const { workspace, onSave = false } = options;
  const checkout = await readCheckout(scopeOf(job.spec, workspace), host.env);
  const isFromScratch = job.cache === false;
  if (!onSave || isFromScratch) await host.warm?.server.stop();
  await updateCopy(copy, checkout, {
    workspace,
    isFromScratch,
    isServed: onSave && job.spec.smoke?.server.reloads.length !== 0,
  });
  return describeLeftOut(checkout, workspace);
}

async function checkFolder(
  context: CheckContext,
  { workspace: usersFolder, cleanRoom, onSave, atStop }: ValidateOptions,
  isDevelopers: boolean,
): Promise<Ending> {
  const { job, host, recorder, workspace } = context;
  for (const line of job.found) recorder.note(`found ${line}`);
  for (const warning of [...job.warnings, ...job.caveats]) recorder.warnOnce(warning);
  const { sandbox, env } = context.resources.hostFor(workspace.folder);
  requireCodeSandbox(sandbox, env);
  await requireJudge(context);
  // In watch mode, the port may be taken by our own server.
  if (!onSave) await requirePort(context);
  await setUpPlugins(context);
  host.signal.throwIfAborted();

  const startedAt = performance.now();
  const logs = recorder.path('logs', 'checks');
  const { tree, committable } = workspace.scan(await workspace.shippedFiles());
  tree.isDevelopers = isDevelopers;
  // Commands may change the folder, so what the clean room gets is fixed before they run.
  const commit = cleanRoom ? await workspace.history.begin(committable, 'Workspace') : undefined;
  if (commit) await workspace.history.keepTagsOf(usersGit(workspace.folder, host.env), 'HEAD');
  const onOutcomes = (outcomes: Outcome[]): void => {
    const shown = presentable({ outcomes, commandResults: [] }, recorder.redactor).outcomes;
    host.onOutcomes?.(recorder.redactor.redactValues(shown, IDENTIFIER_KEYS));
  };
  const paged = { ...context, job: await withFoundPages(context, siteOf(context, tree, undefined, logs)) };
  const site: Site = {
    ...siteOf(paged, tree, undefined, logs),
    ...(atStop && failingEarly(paged.job.spec, usersFolder, atStop)),
    keepsPictures: !atStop && !onSave,
    onOutcomes,
  };
  const found = await runChecks(site, idsOf(paged.job.checks), ANY_COST);
  if (commit)
    found.outcomes.push((await confirmInCleanRoom(paged, { commit, changes: undefined, logs }, tree, found)).outcome);
  const durationMs = Math.round(performance.now() - startedAt);
  const validation = presentable(found, recorder.redactor);
  recordChecks(paged, { durationMs, validation });
  host.signal.throwIfAborted();
  const message = describeUnverifiable(validation);
  if (message) return { kind: 'blocked', message };
  if (!latestOutcomes(recorder.state).every(holds)) return { kind: 'failed' };
  const unapproved = describeUnapproved(validation.outcomes);
  return unapproved ? { kind: 'blocked', message: unapproved } : { kind: 'passed' };
}
