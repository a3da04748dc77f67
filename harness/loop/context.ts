import { redactorFor } from '../job/environments.js';
import type { Job } from '../job/job.js';
import { cacheInMemory } from '../tiers/commands/command-cache.js';
import { Agents } from './agent/agents.js';
import { CheckResources } from './checks/resources.js';
import { RunWorkspace, type Workspace } from './files/workspace.js';
import type { LoopHost } from './host.js';
import { RunRecorder, type Recorder } from './recorder.js';

/** The parts that a run and a validation both have. A step names those that it needs. */
export interface CheckContext {
  /** Within an increment, that increment's part of the job. */
  job: Job;
  host: LoopHost;
  recorder: Recorder;
  workspace: Workspace;
  agents: Agents;
  resources: CheckResources;
}

export interface Run extends CheckContext {
  workspace: RunWorkspace;
}

export function createRun(job: Job, directory: string, host: LoopHost): Run {
  const redactor = redactorFor(host.env, job.spec);
  const recorder = new RunRecorder(job, directory, redactor, host.onEvent, true);
  const resources = new CheckResources(job, host, recorder, cacheInMemory());
  const workspace = new RunWorkspace(job.spec, recorder, () => {
    const secrets = redactorFor(host.env, job.spec);
    if (resources.wallet) secrets.add([resources.wallet.key]);
    return secrets;
  });
  return { job, host, recorder, workspace, agents: new Agents(job, recorder, host), resources };
}
