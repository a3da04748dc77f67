import { existsSync, readdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../model/workspace-layout.js';
import { recordingsFolders } from '../spec/resources/recordings.js';
import type { ListedSpec } from '../spec/spec.js';
import { cacheFolder } from '../system/cache.js';
import { foldersAbove } from '../system/disk.js';
import { inheritedEnvironment, type Environment } from '../system/environment.js';
import { execSync } from '../system/exec.js';
import { requireBubblewrap, sandboxArguments, type Sandbox } from '../system/sandbox.js';
import { isInside, socketsFolder, temporaryFolder } from '../system/scratch.js';
import { withheldSecrets } from './environments.js';

/** Hides keys and saved logins, and every place that holds the checks or an answer: other runs and git histories too. */
export function sandboxFor(spec: ListedSpec, visible: string[], env: Environment): Sandbox {
  const from = spec.seed?.from;
  const seed = from?.kind === 'git' && path.isAbsolute(from.repo) ? [from.repo] : [];
  const inRoot = readdirSync(spec.root).filter(
    (name) => /^(\.git$|\.env)/.test(name) || [RUNS_FOLDER, RECIPE_FOLDER].includes(name),
  );
  const folders = [
    temporaryFolder(),
    socketsFolder(),
    ...seed,
    ...(from?.kind === 'project' ? [...repositoriesAbove(spec.root), ...linkedCheckouts(spec.root, env)] : []),
    path.dirname(spec.file),
    ...recordingsFolders(spec),
    ...withheldSecrets(spec, env).folders,
    cacheFolder(env, 'logins'),
    ...inRoot.map((name) => path.join(spec.root, name)),
  ];
  return {
    hidden: [...folders.filter((folder) => canBeHidden(folder, spec)), ...spec.inputs, ...Object.keys(spec.seal)],
    visible,
  };
}

/** A folder that holds the project also holds the agent's own script, if it has one. */
export function canBeHidden(folder: string, { root }: Pick<ListedSpec, 'root'>): boolean {
  return !isInside(folder, root) && !isInside(folder, realpathSync(root));
}

/** Without this file in sight, npm and Node would take the user's project for the workspace's own. */
export function manifestAbove(workspace: string): string {
  return path.join(path.dirname(workspace), 'package.json');
}

function repositoriesAbove(folder: string): string[] {
  return foldersAbove(folder)
    .map((each) => path.join(each, '.git'))
    .filter(existsSync);
}

/** A linked worktree's or a submodule's `.git` is only a file that names this folder. */
export function commonGitFolder(root: string, env: Environment): string[] {
  const folder = askGit(root, env, 'rev-parse', '--git-common-dir').replace(/\n$/, '');
  return folder ? [path.resolve(root, folder)] : [];
}

/** Each of a repository's worktrees has the checks too. */
function linkedCheckouts(root: string, env: Environment): string[] {
  const worktrees = askGit(root, env, 'worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm) ?? [];
  return [...commonGitFolder(root, env), ...worktrees];
}

function askGit(cwd: string, env: Environment, ...args: string[]): string {
  const { status, stdout } = execSync(['git', ...args], { cwd, env: inheritedEnvironment(env) });
  return status === 0 ? stdout : '';
}

export function requireSandbox(env: Environment): void {
  requireBubblewrap(['bwrap', ...sandboxArguments({ hidden: [], visible: [] }, []), '--', 'true'], env);
}
