import path from 'node:path';
import { isInside } from '../system/scratch.js';
import { pathMatcher } from './parse/path-pattern.js';
import { recordingsFolders } from './resources/recordings.js';
import { ownCommands, type Spec } from './spec.js';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';

/** The folder on this machine that the seed comes from, if it is one. */
export function seedFolder({ seed }: Spec): string | undefined {
  const source = seed?.from.kind === 'git' ? seed.from.repo : seed?.from.path;
  return source && path.isAbsolute(source) ? source : undefined;
}

/** A seed may also hold the spec, its checks and its recordings. The agent gets none of them. */
export function withheldMatcher(spec: Spec): (file: string) => boolean {
  const source = seedFolder(spec);
  if (!source) return () => false;
  const shown = [...spec.prd, ...spec.context].map(({ file }) => file);
  const turns = spec.generator.provider === 'replay' ? [spec.generator.turns] : [];
  const isOwn = pathMatcher(
    [...spec.inputs, ...recordingsFolders(spec), spec.runs, ...turns]
      .filter((file) => isInside(source, file) && !shown.includes(file))
      .map((file) => path.relative(source, file)),
  );
  if (spec.seed?.from.kind !== 'project') return isOwn;
  // Other recipes, and the contracts of increments to come. Scripts stay, since commands may run them.
  const isRecipeData = pathMatcher([`${RECIPE_FOLDER}/**/*.{json,yaml,yml}`]);
  const isNeeded = (file: string): boolean =>
    shown.includes(path.join(source, file)) || ownCommands(spec).some(({ command }) => command.includes(file));
  const isCarried = pathMatcher(spec.carryFiles);
  return (file) => isOwn(file) || (isRecipeData(file) && !isNeeded(file) && !isCarried(file));
}
