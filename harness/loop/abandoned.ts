import type { Job } from '../job/job.js';
import type { Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { endLeftovers } from '../store/kill-orphans.js';
import { lockRun } from '../store/lock.js';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { Run } from './context.js';
import { conclude, verdictOf } from './steps/finish.js';
import { mendWorkspace, owesItsVerdict, settleOpenTurn } from './steps/resume.js';

/** A run whose process died still gets its report, from what its log holds. Nothing comes back if it needs none. */
export async function closeAbandoned(
  job: Job,
  directory: string,
  env: Environment,
  ending: Ending,
): Promise<Verdict | undefined> {
  const lock = await lockRun(directory);
  try {
    await endLeftovers(lock.earlierTags);
    const run = new Run(job, directory, {
      env: inheritedEnvironment(env),
      signal: new AbortController().signal,
      onEvent: () => {},
      onWarning: () => {},
      runAttempt: () => Promise.reject(new Error('An abandoned run is only closed.')),
    });
    const { journal } = run;
    if (journal.isEmpty) return undefined;
    if (journal.state.finished) return owesItsVerdict(run) ? verdictOf(run, journal.publishEnding()) : undefined;
    await mendWorkspace(run).catch(() => {});
    journal.record({ type: 'taken-over' });
    settleOpenTurn(run);
    return await conclude(run, ending);
  } finally {
    lock.release();
  }
}
