import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { seedFolder, withheldMatcher } from '../../spec/withheld.js';
import { secretValues } from '../../system/environment.js';
import { remove } from '../../system/scratch.js';
import { copyFiles, filesNamedBy, isEnvFile } from '../../workspace/carry.js';
import type { Run } from '../context.js';

/** The run's own copy of `carryFiles`, out of the agent's reach. */
const STORE = 'carried';

export async function storeCarried(run: Run, tracked: string[]): Promise<void> {
  const { spec, journal } = run;
  const source = seedFolder(spec);
  if (!source) return;
  await remove(run.path(STORE));
  const isTracked = new Set(tracked);
  for (const pattern of spec.carryFiles) {
    const files = filesNamedBy(pattern, source, withheldMatcher(spec));
    if (files.length === 0) journal.warn(`"${pattern}" in "carryFiles" matches no file in ${source}.`);
    copyFiles(
      files.filter((file) => !isTracked.has(file)),
      source,
      run.path(STORE),
    );
  }
  run.redactor.add(carriedSecrets(run));
}

/** Puts into `folder` those of the carried files that it lacks. */
export function bringCarried(run: Run, folder: string): void {
  copyFiles(carriedFiles(run), storeOf(run), folder);
}

export function isCarried(run: Run, file: string): boolean {
  return run.spec.carryFiles.length > 0 && existsSync(run.path(STORE, file));
}

export function carriedSecrets(run: Run): string[] {
  return carriedFiles(run)
    .filter(isEnvFile)
    .flatMap((file) => secretValues({ ...parseEnv(readFileSync(path.join(storeOf(run), file), 'utf8')) }));
}

/** `validate` works in the user's own folder, which has the originals. */
function storeOf(run: Run): string {
  return run.job.validate ? run.workspace : run.path(STORE);
}

function carriedFiles(run: Run): string[] {
  const isSkipped = withheldMatcher(run.spec);
  return run.spec.carryFiles.flatMap((pattern) => filesNamedBy(pattern, storeOf(run), isSkipped));
}
