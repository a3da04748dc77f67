import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { Abort } from '../system/abort.js';
import { cacheEntry, cacheFolder, type CacheEntry } from '../system/cache.js';
import type { Environment } from '../system/environment.js';
import { bestEffort, readJson } from '../system/errors.js';
import { identityOf, identitySchema, isRunning } from '../system/process-identity.js';
import { remove } from '../system/scratch.js';

/** Kept in the user's cache while a folder is being published, since that folder may be anywhere. */
const stagingSchema = z.object({ id: z.uuid(), destination: z.string(), owner: identitySchema });

export type Staging = z.output<typeof stagingSchema>;

export function folderOf({ id, destination }: Staging): string {
  return path.join(path.dirname(destination), `.harness-promote-${id}`);
}

function noteOf({ id }: Staging, env: Environment): CacheEntry<Staging> {
  return cacheEntry(env, 'promotions', id, stagingSchema);
}

/** Fills a folder beside `destination`, then gives it that name. With `replace`, whatever had the name is deleted. */
export async function publishFolder(
  destination: string,
  replace: boolean,
  env: Environment,
  fill: (folder: string, scratch: string) => Promise<void>,
): Promise<void> {
  const stats = lstatSync(destination, { throwIfNoEntry: false });
  const isOccupied = stats !== undefined && !(stats.isDirectory() && readdirSync(destination).length === 0);
  if (isOccupied && !replace)
    throw new Abort('bad-spec', `${destination} already exists.\nName a new folder, or replace this one with --force.`);
  const staging = { id: randomUUID(), destination, owner: identityOf(process.pid) };
  const folder = folderOf(staging);
  noteOf(staging, env).write(staging);
  try {
    mkdirSync(folder, { recursive: true });
    await fill(path.join(folder, 'new'), folder);
    if (isOccupied) renameSync(destination, path.join(folder, 'old'));
    // This fails, and harms nothing, if something has taken the name in the meantime.
    renameSync(path.join(folder, 'new'), destination);
  } finally {
    await clearStaging(staging, env);
  }
}

/** What processes that were killed in `publishFolder` have left. */
export function abandonedStagings(env: Environment): Staging[] {
  const notes = cacheFolder(env, 'promotions');
  return (bestEffort(() => readdirSync(notes)) ?? [])
    .flatMap((name) => readJson(path.join(notes, name), stagingSchema) ?? [])
    .filter(({ owner }) => !isRunning(owner));
}

/** A folder that was moved away and never replaced goes back first. */
export async function clearStaging(staging: Staging, env: Environment): Promise<void> {
  const folder = folderOf(staging);
  const exists = (name: string): boolean => Boolean(bestEffort(() => lstatSync(path.join(folder, name))));
  if (exists('old') && exists('new')) renameSync(path.join(folder, 'old'), staging.destination);
  await remove(folder);
  noteOf(staging, env).delete();
}
