import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { infrastructure, messageOf } from '../system/abort.js';
import { slug } from '../system/text.js';
import type { Job } from './job.js';

export function createRunDirectory({ spec, validate }: Job): string {
  const { runs } = spec;
  try {
    mkdirSync(runs, { recursive: true });
    if (spec.seed?.from.kind === 'project' && !existsSync(path.join(runs, '.gitignore')))
      writeFileSync(path.join(runs, '.gitignore'), '*\n');
    const folder = claimFolder(realpathSync(runs), `${slug(spec.name)}${validate ? '-validate' : ''}`);
    for (const part of ['prompts', 'logs', 'cache', 'reports']) mkdirSync(path.join(folder, part));
    writeFileSync(path.join(folder, '.gitignore'), '*\n');
    // npm and Node look upwards for a package.json. In a workspace that has none they must find this, not the user's.
    writeFileSync(path.join(folder, 'package.json'), '{ "private": true }\n');
    // Likewise for tools that load the nearest .env, as Gemini does.
    writeFileSync(path.join(folder, '.env'), '');
    return folder;
  } catch (error) {
    throw infrastructure(
      `A run directory cannot be made in ${runs}: ${messageOf(error)}`,
      'Check free disk space and permissions.',
    );
  }
}

function claimFolder(runs: string, name: string): string {
  for (let time = Date.now(); ; time++) {
    const folder = path.join(runs, `${new Date(time).toISOString().replace(/[:.]/g, '-')}-${name}`);
    // Nothing comes back if another run has the name.
    if (mkdirSync(folder, { recursive: true })) return folder;
  }
}

const ASIDE = 'workspace-aside';

export function setWorkspaceAside(directory: string): void {
  renameSync(path.join(directory, 'workspace'), path.join(directory, ASIDE));
}

/** Does nothing unless the workspace is aside, so it is safe to call after any crash. */
export function putWorkspaceBack(directory: string): void {
  if (!existsSync(path.join(directory, ASIDE))) return;
  rmSync(path.join(directory, 'workspace'), { recursive: true, force: true });
  renameSync(path.join(directory, ASIDE), path.join(directory, 'workspace'));
}
