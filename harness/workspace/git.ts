import { execFile, spawnSync } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { infrastructure } from '../system/abort.js';
import { inheritedEnvironment, without, type Environment } from '../system/environment.js';

const execute = promisify(execFile);

export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'vitest-harness',
  GIT_AUTHOR_EMAIL: 'harness@localhost',
  GIT_COMMITTER_NAME: 'vitest-harness',
  GIT_COMMITTER_EMAIL: 'harness@localhost',
};
/** The user's own settings (hooks, signing, line ends, global ignores) must not shape what the harness records. */
const OWN_SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_OPTIONAL_LOCKS: '0',
  ...OWN_IDENTITY,
};
const OWN_CONFIG = ['core.excludesFile=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'maintenance.auto=false'];

export type Git = (args: string[], input?: string) => Promise<string>;

/** Git for local plumbing. With no `gitDir`, it finds the repository around `cwd`. */
export function gitIn(cwd: string, gitDir?: string, settings: string[] = []): Git {
  return gitWith(cwd, ownEnvironment(cwd, gitDir), [...OWN_CONFIG, ...settings]);
}

/** The output of a query on a bare repository, or nothing if git exits with an error. */
export function gitSyncIn(gitDir: string, args: string[], input: string): string | undefined {
  const env = ownEnvironment(gitDir, gitDir);
  const { status, stdout } = spawnSync('git', args, { cwd: gitDir, env, input, encoding: 'utf8', maxBuffer: Infinity });
  return status === 0 ? stdout : undefined;
}

function ownEnvironment(cwd: string, gitDir: string | undefined): Environment {
  return {
    ...without(process.env, (name) => name.startsWith('GIT_')),
    ...OWN_SETTINGS,
    ...(gitDir && { GIT_DIR: gitDir, GIT_WORK_TREE: cwd }),
  };
}

/** Git in the user's repository, with their settings but none of their hooks. It refreshes no index. */
export function usersGit(cwd: string, env: Environment, variables: Environment = {}): Git {
  const settings = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'gc.auto=0', 'log.showSignature=false'];
  return gitWith(cwd, { ...inheritedEnvironment(env), GIT_OPTIONAL_LOCKS: '0', ...variables }, settings);
}

function gitWith(cwd: string, env: Environment, settings: string[]): Git {
  return async (args, input) => {
    const running = execute('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd,
      env,
      maxBuffer: Infinity,
    });
    running.child.stdin?.on('error', () => {}).end(input);
    try {
      return (await running).stdout;
    } catch (error) {
      const { code, stderr } = error as { code: string | number; stderr: string };
      if (code === 'ENOENT')
        throw infrastructure(`git could not be started in ${cwd}.`, 'Install git, and put it on PATH.');
      throw infrastructure(
        `\`git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))}\` failed in ${cwd}.`,
        'Check free disk space and permissions.',
        stderr,
      );
    }
  };
}

/** Creates a repository that stores and restores files byte for byte, whatever their `.gitattributes` say. */
export async function createRepository(gitDir: string): Promise<void> {
  await mkdir(path.join(gitDir, 'info'), { recursive: true });
  await gitIn(gitDir)(['init', '--quiet', '--bare', '--template=', '--initial-branch=main', '.']);
  await writeFile(path.join(gitDir, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
}

export function splitPaths(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function joinPaths(files: string[]): string {
  return files.map((file) => `${file}\0`).join('');
}
