import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { readDocument } from '../parse/document.js';
import { workspacePath } from '../parse/fields.js';
import { LOCKFILES, managerName } from './package-managers.js';
import { isGlob, pathMatcher } from '../parse/path-pattern.js';

const globs = z.array(z.string());
const packages = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  packageManager: z
    .string()
    .refine((value) => Object.hasOwn(LOCKFILES, managerName(value)))
    .optional()
    .catch(undefined),
  dependencies: packages,
  devDependencies: packages,
  workspaces: z.union([globs, z.object({ packages: globs }).transform((each) => each.packages)]).catch([]),
});

export interface Manifest {
  packageManager?: string;
  /** Whether there is anything to install. */
  hasPackages: boolean;
  /** As written, less those that match nothing. */
  workspaces: string[];
  workspaceFolders: string[];
}

/** What a project's package.json says, if it has one that can be read. */
export function readManifest(root: string | undefined): Manifest {
  if (root === undefined) return { hasPackages: false, workspaces: [], workspaceFolders: [] };
  const manifest = manifestSchema.parse(readDocument(path.join(root, 'package.json'), 'json', []) ?? {});
  const patterns = manifest.workspaces.flatMap((pattern) => workspacePath.safeParse(pattern).data ?? []);
  const workspaces = patterns.filter((pattern) => packagesAt(root, pattern).length > 0);
  return {
    packageManager: manifest.packageManager,
    hasPackages: Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length + workspaces.length > 0,
    workspaces,
    workspaceFolders: [...new Set(workspaces.flatMap((pattern) => packagesAt(root, pattern)))],
  };
}

function packagesAt(root: string, pattern: string): string[] {
  const step = (folders: string[], segment: string): string[] =>
    folders
      .flatMap((folder) => {
        const names = isGlob(segment) ? readdirSync(path.join(root, folder)).filter(pathMatcher([segment])) : [segment];
        return names.map((name) => path.posix.join(folder, name));
      })
      .filter((folder) => existsSync(`${root}/${folder}/`));
  return pattern
    .split('/')
    .reduce(step, [''])
    .filter((folder) => existsSync(path.join(root, folder, 'package.json')));
}
