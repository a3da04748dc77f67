import { lstatSync, readdirSync, readlinkSync, type BigIntStats } from 'node:fs';
import path from 'node:path';
import { HARNESS_PATHS } from '../spec/workspace-layout.js';
import { unlessGone } from '../system/process-tree.js';

/** Tools keep their own caches among the packages. */
const TOOL_CACHE = /(^|\/)node_modules\/\.(vite|vite-temp|vitest|cache|tmp)$/;

/**
 * Calls `visit` for all that is on disk under a folder, ignored files and packages included, in a fixed order. A folder
 * is entered unless `visit` answers `false`.
 */
export function walkDisk(
  root: string,
  runsFolder: string,
  visit: (file: string, stats: BigIntStats) => boolean | void,
  folder = '',
): void {
  for (const name of unlessGone(() => readdirSync(path.join(root, folder)).toSorted()) ?? []) {
    const file = folder ? `${folder}/${name}` : name;
    const target = `${root}/${file}`;
    if (name === '.git' || HARNESS_PATHS.includes(file) || target === runsFolder || TOOL_CACHE.test(file)) continue;
    const stats = unlessGone(() => lstatSync(target, { bigint: true }));
    if (stats && visit(file, stats) !== false && stats.isDirectory()) walkDisk(root, runsFolder, visit, file);
  }
}

/** Differs after any write. It holds the time of the last change of status, which a program cannot set back. */
export function stampOf(target: string, stats: BigIntStats): string {
  if (stats.isDirectory()) return 'folder';
  if (stats.isSymbolicLink()) return `link ${unlessGone(() => readlinkSync(target))}`;
  return `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
}
