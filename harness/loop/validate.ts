import { redactorFor } from '../job/environments.js';
import type { Job, ValidateOptions } from '../job/job.js';
import { planOf } from '../job/plan.js';
import { describeUnapproved, holds } from '../model/check.js';
import { describeUnverifiable } from '../model/results.js';
import type { Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { runAt } from '../store/find-run.js';
import { latestOutcomes } from '../store/state.js';
import { cacheOnDisk } from '../tiers/commands/command-cache.js';
import { runTiers } from '../tiers/index.js';
import { Agents } from './agent/agents.js';
import { confirmInCleanRoom } from './checks/clean-room.js';
import { requireCodeSandbox } from '../job/code-sandbox.js';
import { CheckResources } from './checks/resources.js';
import { presentable, recordChecks, tierContext } from './checks/workspace-checks.js';
import type { CheckContext } from './context.js';
import { Workspace } from './files/workspace.js';
import type { LoopHost } from './host.js';
import { Recorder } from './recorder.js';
import { closeChain, openChain } from './steps/chain.js';
import { endingOf, release, verdictOf } from './steps/finish.js';
import { requireJudge, requirePort } from './steps/prerequisites.js';

/** `harness validate`, and a save in watch mode: checks a folder once, as it is, with no generator. */
export async function validate(
  job: Job,
  options: ValidateOptions,
  directory: string,
  host: LoopHost,
): Promise<Verdict> {
  const { workspace: folder } = options;
  const redactor = redactorFor(host.env, job.spec);
  const recorder = new Recorder(job, directory, redactor, host.onEvent);
  const cache = cacheOnDisk(folder, host.env);
  const resources = new CheckResources(job, host, recorder, cache, runAt(folder) ? undefined : folder);
  const workspace = new Workspace(folder, job.spec, recorder);
  const context = { job, host, recorder, workspace, agents: new Agents(job, recorder, host), resources };

  const plan = { ...planOf(job, directory), mode: 'validate' as const, workspace: folder, increments: [] };
  recorder.record({ type: 'run-started', ...plan, inProject: [] });
  host.onWarning((message) => recorder.warn(message));
  const ending = await checkFolder(context, options).catch((error: unknown) =>
    endingOf(host.signal.reason ?? error, directory),
  );
  await closeChain(context);
  await release(context);
  // A validation is meant to be quick, so `harness report` makes its page.
  return verdictOf(recorder.finish(ending));
}

async function checkFolder(context: CheckContext, { cleanRoom, onSave, tiers }: ValidateOptions): Promise<Ending> {
  const { job, host, recorder, workspace } = context;
  recorder.phase('starting');
  for (const warning of [...job.warnings, ...job.caveats]) recorder.warnOnce(warning);
  const { sandbox, env } = context.resources.hostFor(workspace.folder);
  requireCodeSandbox(sandbox, env);
  await requireJudge(context);
  // In watch mode, the port may be taken by our own server.
  if (!onSave) await requirePort(context);
  await openChain(context);
  host.signal.throwIfAborted();

  const startedAt = performance.now();
  const logs = recorder.path('logs', 'checks');
  const { tree, committable } = workspace.scan(await workspace.shippedFiles());
  // Commands may change the folder, so what the clean room gets is fixed before they run.
  const commit = cleanRoom ? await workspace.history.begin(committable, 'Workspace') : undefined;
  const found = await runTiers({ ...tierContext(context, tree, undefined, logs), tiers });
  if (commit) found.outcomes.push(await confirmInCleanRoom(context, { commit, changes: undefined, logs }, tree, found));
  const durationMs = Math.round(performance.now() - startedAt);
  const validation = presentable(found, recorder.redactor);
  recordChecks(context, { durationMs, validation });
  host.signal.throwIfAborted();
  const message = describeUnverifiable(validation);
  if (message) return { kind: 'blocked', message };
  if (!latestOutcomes(recorder.state).every(holds)) return { kind: 'failed' };
  const unapproved = describeUnapproved(validation.outcomes);
  return unapproved ? { kind: 'blocked', message: unapproved } : { kind: 'passed' };
}
