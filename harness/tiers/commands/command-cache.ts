import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { cacheFolder, digestOf } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';
import { unlessGone } from '../../system/process-tree.js';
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

/** For a folder of the user's, from one invocation to the next. A cache that cannot be used only costs time. */
export function cacheOnDisk(workspace: string, env: Environment): CommandCache {
  const folder = cacheFolder(env, 'commands');
  if (isInside(workspace, folder)) return cacheInMemory();
  const fileOf = (name: string): string => path.join(folder, `${digestOf([workspace, name])}.json`);
  return {
    get: (name) => unlessGone(() => passSchema.parse(JSON.parse(readFileSync(fileOf(name), 'utf8')))),
    set: (name, pass) =>
      unlessGone(() => {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        writeFileAtomic.sync(fileOf(name), JSON.stringify(pass), { fsync: false });
      }),
    delete: (name) => unlessGone(() => rmSync(fileOf(name))),
  };
}
