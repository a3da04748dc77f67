import { existsSync, readdirSync, renameSync, statSync } from 'node:fs';
import path from 'node:path';
import { readMatrix } from '../job/matrix-directory.js';
import { labelOf, listRuns, openRun, RUNS_FOLDERS } from '../store/find-run.js';
import { holderOf, lockRun } from '../store/lock.js';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { remove } from '../system/scratch.js';
import { abandonedStagings, clearStaging, folderOf } from '../workspace/promote.js';
import { statusOfRun } from './status.js';

const DAY_MS = 86_400_000;
/** A run's directory exists a moment before its process has the lock. */
const STARTING_MS = 60_000;
const REMOVING = '.removing-';

export interface OldRun {
  directory: string;
  state: string;
}

/** All but the newest `keep` runs of each spec. One that is in use, or waits for approval, is never old. */
export function oldRuns(keep: number, olderThanDays = 0): OldRun[] {
  const newer = new Map<string | undefined, number>();
  const candidates = listRuns()
    .toReversed()
    .filter((directory) => {
      const count = newer.get(labelOf(directory)) ?? 0;
      newer.set(labelOf(directory), count + 1);
      return count >= keep && !runsIn(directory).some(holderOf);
    });
  return candidates.toReversed().flatMap((directory) => {
    const matrix = readMatrix(directory);
    const run = bestEffort(() => openRun(directory));
    const lastUsed = run ? Date.parse(run.state.updatedAt) : statSync(directory).mtimeMs + STARTING_MS;
    const state = run ? statusOfRun(run).state : matrix ? `${matrix.trials.length} trials` : 'no log';
    return state === 'awaiting-approval' || Date.now() - lastUsed < olderThanDays * DAY_MS
      ? []
      : [{ directory, state }];
  });
}

function runsIn(directory: string): string[] {
  const trials = readMatrix(directory)?.trials ?? [];
  return [directory, ...trials.map(({ name }) => path.join(directory, name)).filter(existsSync)];
}

export async function removeRun(directory: string): Promise<void> {
  const locks = await Promise.all(runsIn(directory).map((run) => lockRun(run)));
  // Out of the way first, so that nothing can continue half a run.
  const doomed = directory.replace(/[^/]+$/, `${REMOVING}$&`);
  renameSync(directory, doomed);
  for (const unlock of locks) unlock();
  await remove(doomed);
}

export interface Leftover {
  folder: string;
  clear(): Promise<void>;
}

/** The folders of a `promote` or a `clean` that was killed. */
export function leftovers(env: Environment): Leftover[] {
  const halfRemoved = RUNS_FOLDERS.filter(existsSync).flatMap((runs) =>
    readdirSync(runs)
      .filter((name) => name.startsWith(REMOVING))
      .map((name) => path.resolve(runs, name)),
  );
  return [
    ...abandonedStagings(env).map((staging) => ({
      folder: folderOf(staging),
      clear: () => clearStaging(staging, env),
    })),
    ...halfRemoved.map((folder) => ({ folder, clear: () => remove(folder) })),
  ];
}
