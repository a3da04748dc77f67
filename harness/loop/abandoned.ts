import type { Job } from '../job/job.js';
import { nextCommand } from '../report/next-command.js';
import type { Verdict } from '../report/verdict.js';
import type { Ending } from '../store/events.js';
import { lockRun } from '../store/lock.js';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { createRun } from './context.js';
import { Recorder } from './recorder.js';
import { finish, verdictOf } from './steps/finish.js';
import { hasUnreportedVerdict, settleOpenTurn } from './steps/resume.js';

/** A run whose process died still gets its report, from what its log holds. Returns undefined if it needs none. */
export async function closeAbandoned(
  job: Job,
  directory: string,
  env: Environment,
  ending: Ending,
): Promise<Verdict | undefined> {
  const unlock = await lockRun(directory);
  try {
    const run = createRun(job, directory, {
      env: inheritedEnvironment(env),
      signal: new AbortController().signal,
      onEvent: () => {},
      onWarning: () => {},
      runAttempt: () => Promise.reject(new Error('An abandoned run is only closed.')),
    });
    const { recorder } = run;
    if (recorder.isEmpty) return undefined;
    if (job.validate) return verdictOf(new Recorder(job, directory, recorder.redactor, () => {}).finish(ending));
    if (recorder.state.finished)
      return hasUnreportedVerdict(run) ? verdictOf(recorder.publishEnding(), nextCommand(recorder.state)) : undefined;
    await run.workspace.recover().catch(() => {});
    recorder.record({ type: 'taken-over' });
    settleOpenTurn(recorder);
    return await finish(run, ending);
  } finally {
    unlock();
  }
}
