import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';

/** The project's recipe, and all in its specs' folder. */
export function specsOf(root: string): string[] {
  const names = existsSync(path.join(root, 'specs/')) ? readdirSync(path.join(root, 'specs')) : [];
  return [
    `${RECIPE_FOLDER}/spec.yaml`,
    ...names.filter((name) => /\.ya?ml$/i.test(name)).map((name) => `specs/${name}`),
  ].filter((file) => existsSync(path.join(root, file)));
}
