import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { RECIPE_FOLDER } from '../model/workspace-layout.js';
import { BUILT_IN, keysOf } from '../plugins/index.js';
import { bestEffort } from '../system/errors.js';
import { simplified } from './parse/own-keys.js';

/** No spec can run without one of these, and other YAML files seldom have any. */
const SPEC_KEYS = [
  'prd seed schemaVersion generator validators contract tests',
  'requiredFiles forbiddenFiles secretScan maxAttempts',
].flatMap((line) => line.split(' ').map(simplified));
SPEC_KEYS.push(...Object.keys(keysOf(BUILT_IN, 'keys')).map(simplified));
const LABELS = ['name', 'description'];
const TOP_LEVEL_KEY = /^\uFEFF?["']?([\w$-]{1,40})["']?[ \t]*:/gm;

/**
 * The top-level keys of a YAML file that is something else than a spec, such as an OpenAPI file. The file is not parsed,
 * since a spec with a mistake must still fail, and another file need not be one that we can read.
 */
export function keysOfOtherFile(file: string): string[] | undefined {
  const text = bestEffort(() => (statSync(file).isFile() ? readFileSync(file, 'utf8') : '')) ?? '';
  const keys = [...new Set([...text.matchAll(TOP_LEVEL_KEY)].map(([, key]) => simplified(key!)))];
  const isSpec = keys.some((key) => SPEC_KEYS.some((ours) => distance(key, ours) <= 1));
  return isSpec || keys.every((key) => LABELS.includes(key)) ? undefined : keys;
}

export function yamlFilesIn(folder: string): string[] {
  const names = existsSync(`${folder}/`) ? readdirSync(folder) : [];
  return names.filter((name) => /\.ya?ml$/i.test(name)).map((name) => path.join(folder, name));
}

/** The project's recipe, and the specs in its specs' folder. */
export function specsOf(root: string): string[] {
  const specs = yamlFilesIn(path.join(root, 'specs')).filter((file) => !keysOfOtherFile(file));
  return [path.join(root, RECIPE_FOLDER, 'spec.yaml'), ...specs]
    .filter((file) => existsSync(file))
    .map((file) => path.relative(root, file));
}
