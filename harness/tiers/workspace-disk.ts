import path from 'node:path';
import { HARNESS_PATHS } from '../model/workspace-layout.js';
import { readDisk, type Disk } from '../system/disk.js';
import type { Tree } from './tree.js';

const PACKAGES = /(^|\/)(node_modules|\.?venv|\.pnp\.cjs)(\/|$)|^vendor(\/|$)/;
/** Tools keep their own caches among the packages, and these change whenever a tool runs. */
const TOOLS_OWN = /(^|\/)(\.git|__pycache__|node_modules\/\.(?!(bin|pnpm|store|bun|prisma)(\/|$))[^/]*)(\/|$)/;

export function isInstalled(file: string): boolean {
  return PACKAGES.test(file);
}

export function isToolsOwn(file: string): boolean {
  return TOOLS_OWN.test(file);
}

/** The workspace as it is at this moment, with its ignored files and its installed packages. */
export function workspaceDisk({ folder, runsFolder }: Pick<Tree, 'folder' | 'runsFolder'>): Disk {
  const leftOut = new Set([...HARNESS_PATHS, path.relative(folder, runsFolder)]);
  const disk = readDisk(folder, (file) => leftOut.has(file) || isToolsOwn(file));
  // A tool may make this folder for its cache alone.
  for (const [file, { kind }] of disk)
    if (kind === 'folder' && path.basename(file) === 'node_modules') disk.delete(file);
  return disk;
}
