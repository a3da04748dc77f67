import type { Job } from '../job/job.js';
import { planOf } from '../job/plan.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { Abort } from '../system/abort.js';
import { Run } from './context.js';
import type { Surroundings } from './host.js';
import { nextStep, type Step } from './next-step.js';
import { continuePrompt, generatorPrompt } from './prompts/index.js';
import { closeChain, openChain } from './steps/chain.js';
import { check } from './steps/check.js';
import { deliveredDigests } from './steps/deliver.js';
import { conclude, verdictOf } from './steps/finish.js';
import { acceptIncrement, deliverIncrement, escalate, openIncrement, rollBack } from './steps/increment.js';
import { probe } from './steps/prerequisites.js';
import { isAsItWasLeft, owesItsVerdict, takeOver } from './steps/resume.js';
import { seed } from './steps/seed.js';
import { commitTurn, takeTurn } from './steps/turn.js';

/** Takes a run from wherever its event log stands to its end. The caller holds the run's lock. */
export async function runLoop(job: Job, directory: string, surroundings: Surroundings): Promise<Verdict> {
  const run = new Run(job, directory, surroundings);
  const { journal } = run;
  if (!journal.isEmpty && owesItsVerdict(run) && !job.approve) {
    const owed = verdictOf(run, journal.publishEnding());
    if (job.isOneCycle || (await isAsItWasLeft(run))) return owed;
  }
  try {
    await (journal.isEmpty ? begin(run) : takeOver(run));
  } catch (error) {
    // A run that cannot be taken up keeps the verdict that it had.
    await run.close();
    const { kind, message = '' } = endingOf(error);
    return endedEarly(kind, message);
  }
  surroundings.onWarning((message) => journal.warn(message));
  const ending = await drive(run).catch((error: unknown) => endingOf(surroundings.signal.reason ?? error));
  await closeChain(run);
  return conclude(run, ending);
}

async function drive(run: Run): Promise<Ending> {
  const { journal, wholeJob: job } = run;
  journal.phase('starting');
  if (!job.approve) {
    for (const caveat of job.caveats) journal.warnOnce(caveat);
    await probe(run);
    await openChain(run);
  }
  for (;;) {
    run.surroundings.signal.throwIfAborted();
    const step = nextStep(journal.state);
    if (step.kind === 'finish') return step.ending;
    if ('attempt' in step) journal.attempt = step.attempt;
    await take(step, run);
  }
}

function take(step: Exclude<Step, { kind: 'finish' }>, run: Run): Promise<void> | void {
  switch (step.kind) {
    case 'seed':
      return seed(run);
    case 'open':
      return openIncrement(run, step.increment, step.opening);
    case 'generate':
      return takeTurn(run, 'generator', generatorPrompt(run.job, run.journal.state));
    case 'continue':
      return takeTurn(run, 'generator', continuePrompt(run.job, run.journal.state, []));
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
    case 'accept':
      return acceptIncrement(run);
    case 'deliver':
      return deliverIncrement(run, step.passed);
  }
}

async function begin(run: Run): Promise<void> {
  const { spec, validate, fresh } = run.wholeJob;
  const inProject = validate || fresh ? [] : await deliveredDigests(spec, run.surroundings.env);
  run.journal.record({ type: 'run-started', ...planOf(run), inProject });
}

function endingOf(error: unknown): Ending {
  if (error instanceof Abort) return { kind: error.code, message: error.message };
  // The stack goes to the loop's own log, not to the user's terminal.
  console.error(error);
  return {
    kind: 'infrastructure',
    message: `The harness met an error of its own: ${String(error)}\nThe run's logs/harness.log has the details.`,
  };
}
