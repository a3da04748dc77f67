import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readDocument } from '../spec/parse/document.js';
import { keysOfOtherFile, yamlFilesIn } from '../spec/project-specs.js';
import type { HarnessOptions } from './options.js';
import type { Session } from './session.js';
import type { TrialModule } from './trial-modules.js';

export const PROJECT_NAME = 'specs';
const SPEC_FILE = /\.ya?ml$/i;

/** The specs' folder, and what goes with it. */
export interface Specs {
  folder: string;
  /** The project's own recipe, whether or not it exists. */
  recipe: string;
  /** The folders in which runs may be. */
  runs: string[];
  /** By the path of the module that stands for each. */
  trials: Map<string, TrialModule>;
  session: Session;
  options: HarnessOptions;
}

export function isSpec({ folder, recipe, trials }: Specs, id: string): boolean {
  return trials.has(id) || id === recipe || (SPEC_FILE.test(id) && path.dirname(id) === folder);
}

export function escapeGlob(file: string): string {
  return file.replace(/[()[\]{}*?!+@|\\]/g, '\\$&');
}

export function specFiles({ folder, recipe }: Pick<Specs, 'folder' | 'recipe'>): string[] {
  const files = yamlFilesIn(folder).filter((file) => !keysOfOtherFile(file));
  return [...new Set([...files, ...[recipe].filter(existsSync)])];
}

/** The YAML files in the specs' folder that are something else. `isKnown` if they say what. */
export function otherFiles({ folder, recipe }: Specs): { file: string; isKnown: boolean }[] {
  return yamlFilesIn(folder).flatMap((file) => {
    const keys = file === recipe ? undefined : keysOfOtherFile(file);
    return keys ? { file, isKnown: keys.some((key) => /^(openapi|swagger|asyncapi|apiversion)$/.test(key)) } : [];
  });
}

export function nestedSpecFiles({ folder, recipe }: Specs): string[] {
  // The subfolders of a recipe's folder hold its runs and validators.
  if (folder === path.dirname(recipe)) return [];
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names
    .filter((name) => name.includes(path.sep) && SPEC_FILE.test(name))
    .map((name) => path.join(folder, name));
  return files.filter((file) => 'prd' in (readDocument(file, 'yaml', []) ?? {}));
}
