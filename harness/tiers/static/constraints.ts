import path from 'node:path';
import { z } from 'zod';
import { checkId, type Defect } from '../../model/check.js';
import { LOCKFILES, managerName } from '../../spec/resources/package-managers.js';
import type { Spec } from '../../spec/spec.js';
import type { Tree } from '../tree.js';
import { mustExist, mustNotExist } from './files.js';
import { parse } from './json.js';
import type { StaticCheck } from './static-check.js';

const manifestSchema = z.object({ value: z.object({ packageManager: z.string() }) });

export function constraintChecks({ constraints }: Spec): StaticCheck[] {
  return [
    ...(constraints.packageManager ? [packageManagerCheck(managerName(constraints.packageManager))] : []),
    ...constraints.workspaces.map((folder) => mustExist(checkId('constraint', 'workspaces', folder), folder)),
    ...constraints.forbiddenWorkspaces.map((folder) =>
      mustNotExist(checkId('constraint', 'forbiddenWorkspaces', folder), folder),
    ),
  ];
}

function packageManagerCheck(manager: string): StaticCheck {
  return {
    id: checkId('constraint', 'packageManager'),
    description: `No package manager but ${manager} has a lockfile here, or is named in package.json.`,
    inspect: (tree) => foreignLockfiles(tree, manager) ?? foreignDeclaration(tree, manager),
  };
}

function foreignLockfiles(tree: Tree, manager: string): Defect | undefined {
  const foreign = Object.entries(LOCKFILES).flatMap(([name, files]) => (name === manager ? [] : files));
  const found = new Set([
    ...foreign.flatMap((file) => tree.findForbidden(file)),
    ...tree.shipped.filter((file) => foreign.includes(path.basename(file))),
  ]);
  if (found.size === 0) return undefined;
  const message = `The project must use ${manager}, but has another manager's lockfile.`;
  return { message, details: [...found].join('\n') };
}

function foreignDeclaration(tree: Tree, manager: string): Defect | undefined {
  const declared = manifestSchema.safeParse(parse(tree, 'package.json')).data?.value.packageManager;
  if (declared === undefined || managerName(declared) === manager) return undefined;
  return { message: `The project must use ${manager}, but package.json names ${declared}.` };
}
