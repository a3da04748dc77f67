import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { stateOf } from './reduce.js';
import type { RunState } from './state.js';
import { RUNS_FOLDER } from '../model/workspace-layout.js';
import { Abort } from '../system/abort.js';
import { bestEffort } from '../system/errors.js';
import { History } from '../workspace/history.js';
import { readEvents } from './event-log.js';

const RUN_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z-(.+)$/;
/** Marks the folder of a matrix, which holds a run directory for each trial. */
export const MATRIX_FILE = 'matrix.json';
export const VALIDATION_SUFFIX = '-validate';
/** Where a project keeps the runs of its specs and of its recipe. */
export const RUNS_FOLDERS = [RUNS_FOLDER, path.join('.harness', RUNS_FOLDER)];

/** A run as its directory tells it. Reading it changes nothing, so it may still be under way. */
export interface StoredRun {
  directory: string;
  state: RunState;
  history: History;
}

/** What follows the time in a run directory's name. */
export function labelOf(directory: string): string | undefined {
  return RUN_NAME.exec(path.basename(directory))?.[1];
}

/** Oldest first. */
export function listRuns(folders = RUNS_FOLDERS): string[] {
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isDirectory() && RUN_NAME.test(entry.name))
        .map(({ name }) => path.join(realpathSync(folder), name)),
    )
    .toSorted((a, b) => (path.basename(a) < path.basename(b) ? -1 : 1));
}

/** The run directory that a path is, or whose workspace it is. */
export function runAt(place: string): string | undefined {
  const folder = path.resolve(place);
  const directory = path.basename(folder) === 'workspace' ? path.dirname(folder) : folder;
  const isRun =
    ['events.jsonl', MATRIX_FILE].some((file) => existsSync(path.join(directory, file))) ||
    (labelOf(directory) && existsSync(directory));
  return isRun ? realpathSync(directory) : undefined;
}

/** A reference is a run's id, its directory, its workspace, its branch or `latest`, which prefers a run to a validation. */
export function findRun(reference: string, candidates = listRuns()): string {
  const isLatest = reference.toLowerCase() === 'latest';
  const found = isLatest
    ? (candidates.findLast((directory) => !directory.endsWith(VALIDATION_SUFFIX)) ?? candidates.at(-1))
    : (runAt(reference) ??
      candidates.find((directory) => path.basename(directory) === reference) ??
      candidates.findLast((directory) => deliveredTo(directory, reference)));
  if (found) return found;
  const cause = isLatest ? 'There is no run yet.' : `${reference} is not a run.`;
  throw new Abort('bad-spec', `${cause}\nName a run's folder, as in ${RUNS_FOLDER}/<id>, from the project's root.`);
}

function deliveredTo(directory: string, branch: string): boolean {
  return bestEffort(() => stateOf(readEvents(directory)).deliveries.some(({ to }) => to?.branch === branch)) ?? false;
}

export function refuseMatrix(directory: string): string {
  if (!existsSync(path.join(directory, MATRIX_FILE))) return directory;
  throw new Abort('bad-spec', `${directory} is a matrix, and not one run.\nName one of the trials in it.`);
}

export function openRun(reference: string, candidates?: string[]): StoredRun {
  const directory = refuseMatrix(findRun(reference, candidates));
  const events = readEvents(directory);
  if (events.length === 0) throw new Abort('bad-spec', `The run in ${directory} has recorded nothing yet.`);
  // The history's own commands need a folder that exists, and the workspace may be gone.
  return { directory, state: stateOf(events), history: new History(path.join(directory, 'history.git'), directory) };
}
