import { existsSync } from 'node:fs';
import path from 'node:path';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../model/workspace-layout.js';
import { isInside } from '../system/scratch.js';

/** A run's directory is in its project's runs folder, perhaps within a matrix. */
const PLACE_OF_RUN = new RegExp(`^(.*?)((?:/\\${RECIPE_FOLDER})?/${RUNS_FOLDER}/\\d{4}-[^/]+(?:/[^/]+)?)$`, 's');
/** The stored arguments that are paths. A shell line or a brief stays as it was typed. */
const PATH_ARGUMENT = /^(--workspace=|--verify-plan=|--agent=(?:replay:)?|)(\/.*)$/s;

/** A run's stored arguments, for a project that was moved or copied with the run in it. */
export function argsAfterMove(args: string[], wasAt: string, isAt: string): string[] {
  const [, oldRoot, place] = PLACE_OF_RUN.exec(wasAt) ?? [];
  // A run that was taken out of its project still belongs to it.
  if (!oldRoot || !place || !isAt.endsWith(place)) return args;
  const root = isAt.slice(0, -place.length);
  return args.map((word) => {
    const [, flag, file] = PATH_ARGUMENT.exec(word) ?? [];
    const moved = file && isInside(oldRoot, file) && path.join(root, path.relative(oldRoot, file));
    return moved && existsSync(moved) ? `${flag}${moved}` : word;
  });
}
