import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { redactorFor } from '../loop/environments.js';
import type { Job } from '../loop/job.js';
import { Journal } from '../loop/journal.js';
import { createRunDirectory, putWorkspaceBack } from '../loop/run-directory.js';
import type { HarnessEvent } from '../loop/surroundings.js';
import { endedEarly, type Progress, type Verdict } from '../report/verdict.js';
import { Abort } from '../system/abort.js';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { ProcessTree } from '../system/process-tree.js';

export interface LoopRequest {
  job: Job;
  directory: string;
  /** An agent can have thousands of events a second, so they are sent only to those who want them. */
  sendsAgentEvents: boolean;
}

export type LoopMessage = { event: HarnessEvent } | { verdict: Verdict };

export interface LaunchOptions {
  env: Environment;
  signal: AbortSignal;
  onProgress?(progress: Progress): void;
  /** `warn` adds a warning to the run. */
  onEvent?(event: HarnessEvent, warn: (message: string) => void): void;
}

/**
 * Runs a job in a process of its own, and resolves when that has unwound. The process is detached, so that Ctrl-C
 * reaches only us; it cancels itself if we vanish, and we end its children if it does.
 */
export async function launchLoop(job: Job | Abort, options: LaunchOptions): Promise<Verdict> {
  try {
    if (job instanceof Abort) throw job;
    if (options.signal.aborted) return endedEarly('cancelled', 'The run was cancelled.');
    return await supervise(
      { job, directory: createRunDirectory(job), sendsAgentEvents: Boolean(options.onEvent) },
      options,
    );
  } catch (error) {
    if (error instanceof Abort) return endedEarly(error.code, error.message);
    throw error;
  }
}

async function supervise(request: LoopRequest, { env, signal, onProgress, onEvent }: LaunchOptions): Promise<Verdict> {
  const logPath = path.join(request.directory, 'logs', 'harness.log');
  const log = openSync(logPath, 'a');
  const tree = new ProcessTree();
  const child = fork(new URL('./loop-process.js', import.meta.url), {
    env: tree.tagged(inheritedEnvironment(env)),
    execArgv: [],
    stdio: ['ignore', log, log, 'ipc'],
    detached: true,
  });
  closeSync(log);
  tree.leader = child.pid;

  let verdict: Verdict | undefined;
  child.on('message', (message: LoopMessage) => {
    if ('verdict' in message) return void (verdict = message.verdict);
    if (message.event.type === 'progress') onProgress?.(message.event);
    onEvent?.(message.event, (warning) => child.send({ warning }, () => {}));
  });
  const cancel = (): void => void child.kill('SIGTERM');
  signal.addEventListener('abort', cancel);
  try {
    child.send(request, () => {});
    await once(child, 'close');
  } finally {
    signal.removeEventListener('abort', cancel);
    await tree.end();
  }
  if (verdict) return verdict;
  const died = `The run's process died (${child.signalCode ?? `exit code ${child.exitCode}`}).\nSee ${logPath}.`;
  return closeAbandoned(
    request,
    env,
    signal.aborted ? endedEarly('cancelled', 'The run was cancelled.') : endedEarly('infrastructure', died),
  );
}

/** A run whose process died still gets its report, from what its log holds. */
function closeAbandoned({ job, directory }: LoopRequest, env: Environment, verdict: Verdict): Verdict {
  putWorkspaceBack(directory);
  const journal = new Journal(job, directory, redactorFor(env, job.spec), () => {});
  if (journal.isEmpty) return verdict;
  const report = journal.finish(verdict.ending);
  return { ending: report.ending, outcomes: report.checks, report };
}
