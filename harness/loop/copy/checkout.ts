import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import * as find from 'empathic/find';
import { HARNESS_PATHS } from '../../model/workspace-layout.js';
import type { Spec } from '../../spec/spec.js';
import { cacheFolder, fingerprintOf } from '../../system/cache.js';
import { entryOf, foldersAbove, readDisk, type DiskEntry } from '../../system/disk.js';
import type { Environment } from '../../system/environment.js';
import { bestEffort } from '../../system/errors.js';
import { isInside } from '../../system/scratch.js';
import { firstFew } from '../../system/text.js';
import { isInstalled, isToolsOwn } from '../../tiers/workspace-disk.js';
import { filesNamedBy, isEnvFile } from '../../workspace/carry.js';
import { gitIn } from '../../workspace/git.js';
import { shippedFiles } from '../../workspace/shipped-files.js';

/** What a running app or a compiler leaves beside the source. */
const DATA_FILE = /\.(db|sqlite3?|rdb|log|pid|tsbuildinfo)(-wal|-shm|-journal)?$/;

/** Which of the user's files the checks may need. */
export interface Scope {
  workspace: string;
  /** The spec's root, and its folder of runs. */
  project: string;
  runs: string;
  carryFiles: string[];
}

/**
 * `output` is ignored data or build output. `settings` is an ignored `.env` file that the spec does not carry, and that
 * may name the developer's real database.
 */
export type Role = 'source' | 'installed' | 'output' | 'settings';

/** The user's files at one moment. All paths are absolute. */
export interface Checkout {
  root: string;
  /** Each folder comes before its content. */
  entries: Map<string, DiskEntry & { role: Role }>;
  shipped: Set<string>;
  /** Each `.git`, of which `entries` has nothing. */
  repositories: string[];
}

export function scopeOf({ root, runs, carryFiles }: Spec, workspace: string): Scope {
  const real = (folder: string): string => bestEffort(() => realpathSync(folder)) ?? folder;
  return { workspace, project: real(root), runs: real(runs), carryFiles };
}

/** The checks may read a package beside the workspace. */
export function rootOf({ workspace, project }: Scope): string {
  return repositoryOf(workspace) ?? (isInside(project, workspace) ? project : workspace);
}

/** Reads the workspace's whole repository, the packages that Node finds above that, and whatever their links lead to. */
export async function readCheckout(scope: Scope, env: Environment): Promise<Checkout> {
  const { workspace } = scope;
  const root = rootOf(scope);
  const shipped = await shippedIn([root, workspace]);
  const checkout: Checkout = { root, entries: new Map(), shipped, repositories: [] };
  const roleOf = rolesIn(checkout, scope);
  const unrelated = new Set([
    ...(await worktreesOf(root)).filter((worktree) => worktree !== root),
    scope.runs,
    path.dirname(cacheFolder(env, 'copies')),
    ...HARNESS_PATHS.map((file) => path.join(workspace, file)),
  ]);
  const isLeftOut = (file: string): boolean => {
    const name = path.basename(file);
    if (name === '.git') checkout.repositories.push(file);
    return name === '.git' || name === '__pycache__' || unrelated.has(file);
  };

  const tops = [root, ...foldersAbove(root).map((folder) => path.join(folder, 'node_modules'))];
  for (const top of tops) {
    const own = bestEffort(() => entryOf(top));
    if (!own || checkout.entries.has(top)) continue;
    const disk = own.kind === 'folder' ? readDisk(top, (below) => isLeftOut(`${top}/${below}`)) : [];
    for (const [below, entry] of [['', own] as const, ...disk]) {
      const file = below ? `${top}/${below}` : top;
      const role = roleOf(file, entry, top);
      checkout.entries.set(file, { ...entry, role });
      if (entry.kind === 'link' && role !== 'settings') tops.push(...followed(file, root));
    }
  }
  return checkout;
}

/** Differs after a change that could change a verdict. What the developer's own server writes is none. */
export function stateOf({ entries }: Checkout): string {
  const counted = [...entries].filter(
    ([file, { kind, role }]) => kind !== 'folder' && role !== 'output' && !(role === 'installed' && isToolsOwn(file)),
  );
  return fingerprintOf(counted.map(([file, entry]) => [`${entry.role} ${file}`, entry]));
}

/** For a validation that did not pass. */
export function describeLeftOut({ entries }: Checkout, workspace: string): string | undefined {
  const files = [...entries].flatMap(([file, { role }]) => (role === 'settings' ? path.relative(workspace, file) : []));
  if (files.length === 0) return undefined;
  return `The checks ran on a copy that lacks ${firstFew(files, 5)}: an ignored .env file may name real data. If the app needs it, set the variables in the spec's "env", or list the file in "carryFiles".`;
}

export async function shippedIn(folders: string[]): Promise<Set<string>> {
  const lists = [...new Set(folders)].map(async (folder) =>
    (await shippedFiles(folder)).map((file) => path.join(folder, file)),
  );
  return new Set((await Promise.all(lists)).flat());
}

function rolesIn({ root, shipped }: Checkout, scope: Scope): (file: string, entry: DiskEntry, top: string) => Role {
  const carried = scope.carryFiles
    .flatMap((pattern) => filesNamedBy(pattern, scope.workspace, () => false))
    .map((file) => path.join(scope.workspace, file));
  const needed = new Set([...shipped, ...carried, ...carried.map((file) => realpathSync(file))]);
  // A data folder may ship a .gitkeep.
  const code = [...shipped].filter((file) => !path.basename(file).startsWith('.'));
  const sourceFolders = new Set([root, scope.workspace, ...code.map((file) => path.dirname(file))]);
  return (file, { kind }, top) => {
    if (needed.has(file)) return 'source';
    const isBehindLink = top !== root;
    if (isInstalled(isBehindLink ? path.relative(root, file) : file.slice(root.length + 1))) return 'installed';
    if (kind !== 'folder' && isEnvFile(file)) return 'settings';
    return (isBehindLink || sourceFolders.has(path.dirname(file))) && !DATA_FILE.test(file) ? 'source' : 'output';
  };
}

/** What a link leads to outside the checkout, unless that is a package or a program that is installed elsewhere. */
function followed(link: string, root: string): string[] {
  const folder = path.dirname(link);
  if (isInstalled(path.relative(root, folder)) || path.basename(folder) === 'bin') return [];
  const target = bestEffort(() => realpathSync(link));
  return target && !isInside(root, target) && !isInside(target, root) ? [target] : [];
}

/** The main checkout comes first. Some agents keep theirs inside it. */
export async function worktreesOf(root: string): Promise<string[]> {
  const list = await gitIn(root)(['worktree', 'list', '--porcelain']).catch(() => '');
  return list.match(/(?<=^worktree ).*/gm) ?? [];
}

/** A home folder that is a repository of dot files is too large to read. */
export function repositoryOf(folder: string): string | undefined {
  const git = find.up('.git', { cwd: folder, last: homedir() });
  const root = git && path.dirname(git);
  return root === homedir() || root === '/' ? undefined : root;
}
