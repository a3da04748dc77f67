import { createRequire } from 'node:module';
import path from 'node:path';
import * as find from 'empathic/find';
import { isInside } from '../system/scratch.js';

export const PACKAGE_NAME = 'vitest-harness';
export const PACKAGE_FOLDER = path.dirname(createRequire(import.meta.url).resolve('#package'));

/** Where a file in `root` would find the package, by the name that survives an upgrade. */
export function installedAt(root: string, name: string): string | undefined {
  const isInOwnRepository = name === PACKAGE_NAME && isInside(PACKAGE_FOLDER, root);
  return find.up(path.join('node_modules', name), { cwd: root }) ?? (isInOwnRepository ? PACKAGE_FOLDER : undefined);
}

/** Those of the harness and its peers that the project's own files could not import. */
export function missingPackages(root: string): string[] {
  return [PACKAGE_NAME, 'vitest', '@playwright/test'].filter((name) => !installedAt(root, name));
}
