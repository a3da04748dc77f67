import type { Job } from '../job/job.js';
import { directoryFor } from '../job/run-directory.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import type { LoopChild } from './child.js';
import { LoopClient, type Listeners } from './client.js';

/** Runs a job in a process of its own, and resolves when that has shut down. */
export async function launchLoop(
  job: Job | Abort,
  options: Listeners & { env: Environment; child?: LoopChild },
): Promise<Verdict> {
  let client: LoopClient | undefined;
  try {
    if (job instanceof Abort) throw job;
    if (options.signal.aborted) return endedEarly('cancelled', 'The run was cancelled.');
    client = new LoopClient(directoryFor(job), options.env, { child: options.child });
    return await client.ask(job, options);
  } catch (error) {
    if (error instanceof Abort) return endedEarly(error.code, error.message);
    throw error;
  } finally {
    await client?.child.close();
  }
}
