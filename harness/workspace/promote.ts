import { lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import { Abort } from '../system/abort.js';
import { remove } from '../system/scratch.js';

/** Fills a folder beside `destination`, then gives it that name. With `replace`, whatever had the name is deleted. */
export async function publishFolder(
  destination: string,
  replace: boolean,
  fill: (folder: string) => Promise<void>,
): Promise<void> {
  const stats = lstatSync(destination, { throwIfNoEntry: false });
  const isOccupied = stats !== undefined && !(stats.isDirectory() && readdirSync(destination).length === 0);
  if (isOccupied && !replace)
    throw new Abort('bad-spec', `${destination} already exists.\nName a new folder, or replace this one with --force.`);
  mkdirSync(path.dirname(destination), { recursive: true });
  const staging = mkdtempSync(path.join(path.dirname(destination), '.harness-promote-'));
  const [fresh, old] = [path.join(staging, 'new'), path.join(staging, 'old')];
  try {
    await fill(fresh);
    if (isOccupied) renameSync(destination, old);
    // This fails, and harms nothing, if something has taken the name in the meantime.
    renameSync(fresh, destination);
  } catch (error) {
    if (lstatSync(old, { throwIfNoEntry: false })) renameSync(old, destination);
    await remove(staging);
    throw error;
  }
  await remove(staging);
}
