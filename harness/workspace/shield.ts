import { existsSync } from 'node:fs';
import path from 'node:path';
import { LOCKFILES } from '../spec/resources/package-managers.js';
import { foldersAbove } from '../system/disk.js';
import { confineGit, type Environment } from '../system/environment.js';

const ROOT_MARKERS = [...Object.values(LOCKFILES).flat(), 'pnpm-workspace.yaml'];

/** A workspace lies inside the user's project. This keeps the tools that look upwards from taking that for their own. */
export function shielded(env: Environment, workspace: string): Environment {
  const isInProject = foldersAbove(workspace).some((folder) =>
    ROOT_MARKERS.some((name) => existsSync(path.join(folder, name))),
  );
  // Next.js takes the folder of the outermost lockfile for its root. Only its newer versions stop at a .git.
  return { ...confineGit(env, workspace), ...(isInProject && { NEXT_PRIVATE_OUTPUT_TRACE_ROOT: workspace }) };
}
