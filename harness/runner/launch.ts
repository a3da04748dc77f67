import type { Job } from '../job/job.js';
import { directoryFor } from '../job/run-directory.js';
import { endedEarly, type Verdict } from '../report/verdict.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { LoopClient, type Listeners } from './client.js';
import type { LoopProcess, Stay } from './messages.js';
import { findResident } from './resident/client.js';
import { stayFor } from './resident/stay.js';

export interface LaunchOptions extends Listeners {
  env: Environment;
  /** One that was started ahead. */
  child?: LoopProcess;
}

/** Runs a job in a process of its own, and resolves when that has shut down. */
export async function launchLoop(job: Job | Abort, options: LaunchOptions, stay?: Stay): Promise<Verdict> {
  let client: LoopClient | undefined;
  try {
    if (job instanceof Abort) throw job;
    if (options.signal.aborted) return endedEarly('cancelled', 'The run was cancelled.');
    client = new LoopClient(directoryFor(job), options.env, { child: options.child, stay });
    return await client.ask(job, options);
  } catch (error) {
    if (error instanceof Abort) return endedEarly(error.code, error.message);
    throw error;
  } finally {
    await client?.child.close();
  }
}

/** As `launchLoop`, but a validation may use the workspace's resident, or leave its process as one. */
export async function launchWarm(job: Job | Abort, options: LaunchOptions): Promise<Verdict> {
  const stay = job instanceof Abort ? undefined : stayFor(job, options.env);
  const resident = stay && (await findResident(stay, options.env));
  const verdict = resident && (await launchLoop(job, { ...options, child: resident }, stay));
  // What went wrong may have been in the resident alone, or it may have been told to end.
  const isVoid = verdict && ['infrastructure', 'cancelled'].includes(verdict.ending.kind) && !options.signal.aborted;
  return verdict && !isVoid ? verdict : launchLoop(job, options, stay);
}
