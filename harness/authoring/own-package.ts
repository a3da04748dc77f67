import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

export const PACKAGE_NAME = 'vitest-harness';
export const PACKAGE_FOLDER = path.dirname(createRequire(import.meta.url).resolve('#package'));

/** Where a file in `root` would find the package, by the name that survives an upgrade. */
export function installedAt(root: string, name: string): string | undefined {
  const folder = path.join(root, 'node_modules', name);
  if (existsSync(folder)) return folder;
  if (root === PACKAGE_FOLDER && name === PACKAGE_NAME) return root;
  return path.dirname(root) === root ? undefined : installedAt(path.dirname(root), name);
}

/** Those of the harness and its peers that the project's own files could not import. */
export function missingPackages(root: string): string[] {
  return [PACKAGE_NAME, 'vitest', '@playwright/test'].filter((name) => !installedAt(root, name));
}
