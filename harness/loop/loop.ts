import { withGuards } from '../job/added-assertions.js';
import { jobOfIncrement } from '../job/increments.js';
import type { Job } from '../job/job.js';
import { planOf } from '../job/plan.js';
import { nextCommand } from '../report/next-command.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { guardsOf } from '../store/state.js';
import { deliveredDigests } from '../workspace/delivered-work.js';
import { usersGit } from '../workspace/git.js';
import { createRun, type Run } from './context.js';
import type { LoopHost } from './host.js';
import { nextStep, type Step } from './next-step.js';
import { continuePrompt, generatorPrompt } from './prompts/index.js';
import { check } from './steps/check.js';
import { escalate } from './steps/escalate.js';
import { endingOf, finish, release, verdictOf } from './steps/finish.js';
import { guard } from './steps/guard.js';
import { importBranch } from './steps/import-branch.js';
import { acceptIncrement, deliverIncrement, openIncrement } from './steps/increment.js';
import { setUpPlugins, tearDownPlugins } from './steps/plugins.js';
import { checkPrerequisites } from './steps/prerequisites.js';
import { hasUnreportedVerdict, isUnchanged, resume } from './steps/resume.js';
import { rollBack } from './steps/rollback.js';
import { seed } from './steps/seed.js';
import { commitTurn, takeTurn } from './steps/turn.js';

/** Takes a run from wherever its event log stands to its end. The caller holds the run's lock. */
export async function runLoop(job: Job, directory: string, host: LoopHost): Promise<Verdict> {
  const run = createRun(job, directory, host);
  const { recorder } = run;
  if (!recorder.isEmpty && hasUnreportedVerdict(run) && !job.approve) {
    const stored = verdictOf(recorder.publishEnding(), nextCommand(recorder.state));
    if (job.isOneCycle || (await isUnchanged(run))) return stored;
  }
  try {
    await (recorder.isEmpty ? begin(run) : resume(run));
  } catch (error) {
    // A run that cannot be resumed keeps the verdict that it had.
    await release(run);
    const { kind, message = '' } = endingOf(error, directory);
    return endedEarly(kind, message);
  }
  host.onWarning((message) => recorder.warn(message));
  const ending = await drive(run).catch((error: unknown) => endingOf(host.signal.reason ?? error, directory));
  await tearDownPlugins(run);
  // Watch mode goes on running commands in the workspace, and a sandbox hides the history.
  const canShare = !host.watch && !run.job.spec.sandbox && recorder.state.head;
  // If this fails, a continued run makes the .git anew.
  if (canShare) await run.workspace.history.shareGitWithWorkspace().catch(() => {});
  await release(run);
  return finish(run, ending);
}

async function drive(run: Run): Promise<Ending> {
  const { job, recorder } = run;
  recorder.phase('starting');
  if (!job.approve) {
    for (const line of job.found) recorder.note(`found ${line}`);
    for (const warning of [...job.warnings, ...job.caveats]) recorder.warnOnce(warning);
    await checkPrerequisites(run);
    await setUpPlugins(run);
  }
  for (;;) {
    run.host.signal.throwIfAborted();
    const step = nextStep(recorder.state);
    if (step.kind === 'finish') return step.ending;
    if ('attempt' in step) recorder.attempt = step.attempt;
    if (step.kind === 'open') recorder.increment = step.increment;
    restoreRecordingsOfGuards(run);
    await take(step, {
      ...run,
      job: withGuards(jobOfIncrement(job, recorder.state, recorder.increment), recorder.state),
    });
  }
}

/** A run that is continued has only its log to find them in. */
function restoreRecordingsOfGuards({ recorder, resources: { recordings } }: Run): void {
  for (const { id, recording } of guardsOf(recorder.state))
    if (recording && !recordings.has(id)) recordings.set(id, recording);
}

function take(step: Exclude<Step, { kind: 'finish' }>, run: Run): Promise<void> | void {
  switch (step.kind) {
    case 'seed':
      return seed(run).then(() => run.job.branch && importBranch(run));
    case 'open':
      return openIncrement(run, step.opening);
    case 'generate':
      return takeTurn(run, 'generator', generatorPrompt(run.job, run.recorder.state));
    case 'continue':
      return takeTurn(run, 'generator', continuePrompt(run.job, run.recorder.state, []));
    case 'repair':
      return takeTurn(run, 'repair', step.prompt);
    case 'commit':
      return commitTurn(run);
    case 'check':
      return check(run);
    case 'roll-back':
      return rollBack(run, step.to);
    case 'escalate':
      return escalate(run);
    case 'guard':
      return guard(run);
    case 'accept':
      return acceptIncrement(run);
    case 'deliver':
      return deliverIncrement(run, step.passed);
  }
}

async function begin({ job, host, recorder }: Run): Promise<void> {
  const mayHaveWork = !job.fresh && !job.branch && job.spec.seed?.from.kind === 'project';
  const plan = planOf(job, recorder.directory);
  const delivered = mayHaveWork ? await deliveredDigests(usersGit(job.spec.root, host.env)) : [];
  // A branch has its work already, so only the checks are left.
  const inProject = job.branch ? plan.increments.map(({ digest }) => digest) : delivered;
  recorder.record({ type: 'run-started', ...plan, inProject });
  if (job.planning) recorder.record({ type: 'agent-used', role: 'planner', ...job.planning, log: '', findings: null });
}
