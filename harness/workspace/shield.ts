import { createRequire } from 'node:module';
import path from 'node:path';
import * as find from 'empathic/find';
import { LOCKFILES } from '../spec/resources/package-managers.js';
import { confineGit, type Environment } from '../system/environment.js';

const ROOT_MARKERS = [...Object.values(LOCKFILES).flat(), 'pnpm-workspace.yaml'];
const PYTHON_START_UP = path.resolve(createRequire(import.meta.url).resolve('#package'), '../assets/python');

/** A workspace lies inside the user's project. This keeps the tools that look upwards from taking that for their own. */
export function shielded(env: Environment, workspace: string, original?: string): Environment {
  const isInProject = find.any(ROOT_MARKERS, { cwd: path.dirname(workspace) }) !== undefined;
  // Next.js takes the folder of the outermost lockfile for its root. Only its newer versions stop at a .git.
  const next = isInProject && { NEXT_PRIVATE_OUTPUT_TRACE_ROOT: workspace };
  return { ...confineGit(env, workspace), ...next, ...(original && pythonVariables(env, workspace, original)) };
}

/** An editable install leads to the `original` of which the workspace is a copy, so Python would run the wrong code. */
export function pythonVariables({ PYTHONPATH }: Environment, workspace: string, original: string): Environment {
  return {
    PYTHONPATH: [PYTHON_START_UP, PYTHONPATH].filter(Boolean).join(path.delimiter),
    HARNESS_PYTHON_ORIGINAL: original,
    HARNESS_PYTHON_COPY: workspace,
  };
}
