import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Spec } from '../spec/spec.js';
import { findRun, labelOf, listRuns, refuseMatrix, VALIDATION_SUFFIX } from '../store/find-run.js';
import { Abort, infrastructure, messageOf } from '../system/abort.js';
import { slug } from '../system/text.js';
import type { Job } from './job.js';

/** The directory of the run that the job continues, or a new one. */
export function directoryFor({ spec, validate, branch, matrix, directory, continue: continued }: Job): string {
  if (matrix) throw new Abort('bad-spec', 'The spec has several trials.\nRun it with `harness run` or Vitest.');
  const label = `${slug(spec.name)}${(validate ?? branch) ? VALIDATION_SUFFIX : ''}`;
  const earlier = (): string[] => listRuns([spec.runs]).filter((run) => labelOf(run) === label);
  const folder =
    directory ?? (continued && !validate ? refuseMatrix(findRun(continued, earlier())) : newRunFolder(spec, label));
  return writing(spec.runs, () => ensureRunDirectory(folder));
}

export function newRunFolder({ runs, seed }: Pick<Spec, 'runs' | 'seed'>, label: string): string {
  return writing(runs, () => {
    mkdirSync(runs, { recursive: true });
    if (seed?.from.kind === 'project' && !existsSync(path.join(runs, '.gitignore')))
      writeFileSync(path.join(runs, '.gitignore'), '*\n');
    const folder = claimFolder(realpathSync(runs), label);
    writeFileSync(path.join(folder, '.gitignore'), '*\n');
    return folder;
  });
}

function writing(runs: string, write: () => string): string {
  try {
    return write();
  } catch (error) {
    throw infrastructure(
      `A run directory cannot be made in ${runs}: ${messageOf(error)}`,
      'Check free disk space and permissions.',
    );
  }
}

const FIXED_FILES = {
  '.gitignore': '*\n',
  // npm and Node look upwards for a package.json. In a workspace that has none they must find this, not the user's.
  'package.json': '{ "private": true }\n',
  // Likewise for tools that load the nearest .env, as Gemini does.
  '.env': '',
  // ESLint 8 adds every configuration above its folder, up to a root.
  '.eslintrc.json': '{ "root": true }\n',
};

/** Adds what is missing, since a crash or an upload may have left any of it out. */
export function ensureRunDirectory(folder: string): string {
  for (const part of ['prompts', 'logs', 'cache', 'reports']) mkdirSync(path.join(folder, part), { recursive: true });
  for (const [name, text] of Object.entries(FIXED_FILES)) {
    const file = path.join(folder, name);
    if (!statSync(file, { throwIfNoEntry: false })?.size) writeFileSync(file, text);
  }
  return folder;
}

function claimFolder(runs: string, name: string): string {
  for (let time = Date.now(); ; time++) {
    const folder = path.join(runs, `${new Date(time).toISOString().replace(/[:.]/g, '-')}-${name}`);
    // Returns undefined if another run has the name.
    if (mkdirSync(folder, { recursive: true })) return folder;
  }
}
