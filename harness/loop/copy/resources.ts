import path from 'node:path';
import type { Job } from '../../job/job.js';
import { confineGit } from '../../system/environment.js';
import { isInside } from '../../system/scratch.js';
import { cacheOnDisk } from '../../tiers/commands/command-cache.js';
import type { Host } from '../../tiers/tier.js';
import { pythonVariables } from '../../workspace/shield.js';
import { CheckResources } from '../checks/resources.js';
import type { LoopHost } from '../host.js';
import type { Recorder } from '../recorder.js';
import { rootOf, type Scope } from './checkout.js';
import type { Copy } from './copy.js';

/** Gives a process in the copy what it would get in the user's folder, with each path of the checkout turned into the copy's. */
export class CopyResources extends CheckResources {
  constructor(
    job: Job,
    host: LoopHost,
    recorder: Recorder,
    private readonly copy: Copy,
    private readonly scope: Scope,
  ) {
    super(job, host, recorder, cacheOnDisk(copy.pathOf(scope.workspace), host.env), scope.workspace);
  }

  override hostFor(folder: string): Host {
    const { copy, scope } = this;
    if (folder !== copy.pathOf(scope.workspace)) return super.hostFor(folder);
    const root = rootOf(scope);
    const { env, sandbox, ...host } = super.hostFor(scope.workspace);
    const variables = Object.entries(env).map(([name, value]) => [name, value && copy.relocate(value, root)] as const);
    const withCopies = (files: string[]): string[] =>
      files.flatMap((file) => (isInside(root, file) ? [file, copy.pathOf(file)] : file));
    const relocated = confineGit(Object.fromEntries(variables), copy.prefix);
    // Docker Compose names a project after its folder, so `down -v` in the copy would delete the developer's volumes.
    const compose = { COMPOSE_PROJECT_NAME: `harness-${path.basename(copy.directory)}` };
    return {
      ...host,
      env: { ...relocated, ...compose, ...pythonVariables(relocated, copy.pathOf(root), root) },
      sandbox: sandbox && {
        ...sandbox,
        hidden: withCopies(sandbox.hidden),
        visible: [copy.prefix, ...withCopies(sandbox.visible)],
      },
    };
  }
}
