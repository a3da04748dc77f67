import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import type { Spec } from '../../spec/spec.js';
import { seedFolder, withheldMatcher } from '../../spec/withheld.js';
import { secretValues } from '../../system/environment.js';
import { remove } from '../../system/scratch.js';
import { copyFiles, filesNamedBy, isEnvFile } from '../../workspace/carry.js';

/** The spec's `carryFiles` in a folder. */
export function carriedFilesIn(folder: string, spec: Spec): string[] {
  return spec.carryFiles.flatMap((pattern) => filesNamedBy(pattern, folder, withheldMatcher(spec)));
}

export function carriedSecretsIn(folder: string, spec: Spec): string[] {
  return carriedFilesIn(folder, spec)
    .filter(isEnvFile)
    .flatMap((file) => secretValues({ ...parseEnv(readFileSync(path.join(folder, file), 'utf8')) }));
}

/** Copies the untracked `carryFiles` from the seed's folder into `store`. Returns a warning for each that is missing. */
export async function storeCarriedFiles(spec: Spec, tracked: string[], store: string): Promise<string[]> {
  const source = seedFolder(spec);
  if (!source) return [];
  await remove(store);
  const isTracked = new Set(tracked);
  return spec.carryFiles.flatMap((pattern) => {
    const files = filesNamedBy(pattern, source, withheldMatcher(spec));
    const untracked = files.filter((file) => !isTracked.has(file));
    copyFiles(untracked, source, store);
    return files.length > 0 ? [] : `"${pattern}" in "carryFiles" matches no file in ${source}.`;
  });
}
