import { z } from 'zod';
import { cacheEntry, cacheFolder, type CacheEntry } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';
import { isInside } from '../../system/scratch.js';

const passSchema = z.object({
  formatVersion: z.literal(1),
  /** Names this very execution, for the commands that need it. */
  token: z.string(),
  inputs: z.string(),
  outputs: z.string(),
  /** What it was seen to write, beyond what it declares. */
  written: z.array(z.string()),
});

/** The state in which a command last passed. */
export type Pass = z.output<typeof passSchema>;

export interface CommandCache {
  get(name: string): Pass | undefined;
  set(name: string, pass: Pass): void;
  delete(name: string): void;
}

/** For a run: no agent can write to the harness's memory. */
export function cacheInMemory(): CommandCache {
  return new Map<string, Pass>();
}

/** For a folder of the user's, from one invocation to the next. */
export function cacheOnDisk(workspace: string, env: Environment): CommandCache {
  if (isInside(workspace, cacheFolder(env, 'commands'))) return cacheInMemory();
  const entry = (name: string): CacheEntry<Pass> => cacheEntry(env, 'commands', [workspace, name], passSchema);
  return {
    get: (name) => entry(name).read(),
    set: (name, pass) => entry(name).write(pass),
    delete: (name) => entry(name).delete(),
  };
}
