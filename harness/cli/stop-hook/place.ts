import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { up as foldersUp } from 'empathic/walk';
import { repositoryOf, worktreesOf } from '../../loop/copy/checkout.js';
import { isInside } from '../../system/scratch.js';
import { projectOfRecipe } from '../default-spec.js';

export interface Place {
  project: string;
  specFile: string;
  workspace: string;
}

export function nearestWith(file: string, folder: string): string | undefined {
  return foldersUp(folder).find((each) => existsSync(path.join(each, file)));
}

/** The agent may be in a folder of the project, or in a worktree that lacks the spec. Its own checkout is the one checked. */
export async function placeOf(cwd: string, spec: string, named: string | undefined): Promise<Place> {
  const own = repositoryOf(cwd) ?? cwd;
  const [first = own, ...linked] = await worktreesOf(own);
  const main = linked.includes(own) ? first : own;
  const starts = path.isAbsolute(spec) ? [] : [cwd, path.join(main, path.relative(own, cwd))];
  const project = starts.map((start) => nearestWith(spec, start)).find(Boolean) ?? cwd;
  const specFile = path.resolve(project, spec);
  const stated = path.resolve(project, named ?? projectOfRecipe(specFile) ?? '.');
  const isInMain = isInside(main, stated) && !isInside(own, stated);
  return {
    project,
    specFile,
    workspace: realpathSync(isInMain ? path.join(own, path.relative(main, stated)) : stated),
  };
}
