import { onTestFinished } from 'vitest';
import { prepareJob } from '../../harness/job/prepare.js';
import { Redactor } from '../../harness/system/redactor.js';
import { cacheOnDisk } from '../../harness/tiers/commands/command-cache.js';
import { runChecks } from '../../harness/tiers/index.js';
import { Tree } from '../../harness/tiers/tree.js';
import { Warm } from '../../harness/tiers/warm.js';
import type { Project } from './project.js';

/** Checks a project's folder `app` again and again in this process, reading the spec anew each time, as watch mode does. */
export function rounds(project: Project, warm = new Warm()) {
  onTestFinished(() => warm.close());
  const { signal } = new AbortController();
  return async ({ env = {}, cached = true, folder = 'app' } = {}) => {
    const validate = { workspace: project.path(folder), cleanRoom: false };
    const { job } = await prepareJob(project.path('specs/x.yaml'), { agentIdleMs: 1, validate }, project.env, signal);
    if (job instanceof Error) throw job;
    const site = {
      checks: job.checks,
      spec: job.spec,
      tree: new Tree(project.path(folder), [], project.path('runs')),
      changes: undefined,
      logs: project.path('runs/logs'),
      cache: cached ? cacheOnDisk(project.path(folder), project.env) : undefined,
      env: { ...project.env, ...env },
      redactor: new Redactor(),
      signal,
      warm,
      onStep() {},
    };
    return runChecks(
      site,
      job.checks.map(({ id }) => id),
      [],
    );
  };
}
