// A resident is a loop's process that waits in the background, with its browser and runner, for the next validation.
import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { cacheEntry, cacheFolder, type CacheEntry } from '../../system/cache.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort, readJson, unlessMissing } from '../../system/errors.js';
import { identitySchema } from '../../system/process-identity.js';

const recordSchema = z.object({ key: z.string(), socket: z.string(), process: identitySchema, tag: z.uuid() });

export type ResidentRecord = z.output<typeof recordSchema>;

/** A workspace has one. A resident ends once this no longer names it. */
export function residentRecord(workspace: string, env: Environment): CacheEntry<ResidentRecord> {
  return cacheEntry(env, 'residents', workspace, recordSchema);
}

/** When the workspace was last validated. */
export function lastValidation(workspace: string, env: Environment): CacheEntry<number> {
  return cacheEntry(env, 'residents', ['validated', workspace], z.number());
}

/** Those of every project. */
export function residentRecords(env: Environment): ResidentRecord[] {
  const folder = cacheFolder(env, 'residents');
  const files = (unlessMissing(() => readdirSync(folder)) ?? []).map((name) => path.join(folder, name));
  return files.flatMap((file) => bestEffort(() => readJson(file, recordSchema)) ?? []);
}

export function removeResidentRecords(env: Environment): void {
  rmSync(cacheFolder(env, 'residents'), { recursive: true, force: true });
}
