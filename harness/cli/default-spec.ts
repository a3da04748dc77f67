import { existsSync } from 'node:fs';
import path from 'node:path';
import { usageError } from './arguments.js';

const RECIPE = '.harness/spec.yaml';

/** The spec that was named, or else the recipe of the project. */
export function specOrRecipe(named: string | undefined, project = '.'): string {
  const recipe = path.join(project, RECIPE);
  if (named === undefined && !existsSync(recipe)) throw usageError(`Give the path of a spec: there is no ${recipe}.`);
  return named ?? recipe;
}

/** The project around a recipe. Nothing comes back for a spec in any other folder. */
export function projectOfRecipe(specPath: string): string | undefined {
  const folder = path.dirname(path.resolve(specPath));
  return path.basename(folder) === path.dirname(RECIPE) ? path.dirname(folder) : undefined;
}
