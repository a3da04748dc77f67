import { createAgent } from '../agents/index.js';
import { agentSchema } from '../spec/schemas/agent.js';
import { PRESETS, type PresetName } from '../spec/schemas/presets.js';
import type { Environment } from '../system/environment.js';

/** Cursor is last: any program may be called `agent`. */
const BY_PREFERENCE: PresetName[] = [...PRESETS.filter((name) => name !== 'cursor'), 'cursor'];

/** The presets whose program is on PATH. None is started. */
export async function installedAgents(root: string, env: Environment): Promise<PresetName[]> {
  const isInstalled = (provider: PresetName): Promise<boolean> =>
    createAgent(agentSchema(root).parse({ provider }), { root, idleMs: 0 })
      .probe(env)
      .then(
        () => true,
        () => false,
      );
  const installed = await Promise.all(BY_PREFERENCE.map(isInstalled));
  return BY_PREFERENCE.filter((_, index) => installed[index]);
}
