import { existsSync } from 'node:fs';
import path from 'node:path';
import { specsOf } from '../spec/project-specs.js';
import { usageError } from '../system/abort.js';

export const RECIPE = '.harness/spec.yaml';

/** The spec that was named, or else the recipe of the project. */
export function specOrRecipe(named: string | undefined, project = '.'): string {
  const recipe = path.join(project, RECIPE);
  if (named !== undefined) return wholePath(named);
  if (existsSync(recipe)) return recipe;
  const specs = specsOf('.').join(', ');
  throw usageError(`Give the path of a spec: there is no ${recipe}.${specs && `\nThis folder has ${specs}.`}`);
}

/** Vitest takes "specs/shop" for "specs/shop.yaml", and `init` takes "shop", so people type those here too. */
export function wholePath(named: string): string {
  const meant = specsOf('.').find((spec) => path.parse(spec).name === path.parse(named).name);
  if (meant && !existsSync(named)) throw usageError(`There is no spec ${named}. Did you mean ${meant}?`);
  return named;
}

/** The project around a recipe. Returns undefined for a spec in any other folder. */
export function projectOfRecipe(specPath: string): string | undefined {
  const folder = path.dirname(path.resolve(specPath));
  return path.basename(folder) === path.dirname(RECIPE) ? path.dirname(folder) : undefined;
}

/** In `--rejudge specs/x.yaml`, the word after the flag is the spec, and no id. */
export function withSpecAfterRejudge<Flags extends { rejudge?: string | true }>(
  spec: string | undefined,
  flags: Flags,
): { spec: string | undefined; flags: Flags } {
  const { rejudge } = flags;
  const isSpec = spec === undefined && typeof rejudge === 'string' && /\.(ya?ml|json)$/i.test(rejudge);
  return isSpec ? { spec: rejudge, flags: { ...flags, rejudge: true } } : { spec, flags };
}
