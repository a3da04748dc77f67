import path from 'node:path';
import { cleanRoomSetup } from '../../spec/spec.js';
import { withScratch } from '../../system/scratch.js';
import { runPreflight } from '../../workspace/seed.js';
import type { CheckContext } from '../context.js';

type Context = Pick<CheckContext, 'job' | 'recorder' | 'workspace' | 'resources'>;

/** Tries the spec's services on a copy of the seed. A validation has no seed. */
export async function servicesStartOnSeed({ job, recorder, workspace, resources }: Context): Promise<boolean> {
  const { seeded, head } = recorder.state;
  if (!seeded || head === seeded.baseCommit) return false;
  const logs = recorder.path('logs', 'services-on-seed');
  return withScratch('seed', async (folder) => {
    await workspace.history.export(seeded.baseCommit, folder);
    workspace.copyCarriedInto(folder);
    const log = path.join(logs, 'preflight.log');
    await runPreflight(cleanRoomSetup(job.spec), folder, { ...resources.hostFor(folder), log });
    return resources.withServices({ cwd: folder, logs }, () => Promise.resolve(true)).catch(() => false);
  });
}
