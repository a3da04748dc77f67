import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { simpleGit } from 'simple-git';
import { infrastructure } from '../system/abort.js';
import { inheritedEnvironment, without, type Environment } from '../system/environment.js';
import { execSync } from '../system/exec.js';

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
const OWN_CONFIG = [
  'core.excludesFile=/dev/null',
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
  // On macOS, git would not see a rename that changes only the case of a name.
  'core.ignoreCase=false',
];

export type Git = (args: string[], input?: string) => Promise<string>;

/** Git for local plumbing. With no `gitDir`, it finds the repository around `cwd`. */
export function gitIn(cwd: string, gitDir?: string, settings: string[] = [], index?: string): Git {
  const env = { ...ownEnvironment(cwd, gitDir), ...(index && { GIT_INDEX_FILE: index }) };
  return gitWith(cwd, env, [...OWN_CONFIG, ...settings]);
}

/** A query on a bare repository, for synchronous code, which simple-git cannot serve. An error gives undefined. */
export function gitSyncIn(gitDir: string, args: string[], input: string): string | undefined {
  const { status, stdout } = execSync(['git', ...args], { cwd: gitDir, env: ownEnvironment(gitDir, gitDir), input });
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

function gitWith(cwd: string, env: Environment, config: string[]): Git {
  return async (args, input = '') => {
    if (!existsSync(cwd)) throw infrastructure(`git could not be started in ${cwd}.`, 'Restore that folder.');
    let failure: Error | undefined;
    const git = simpleGit({
      baseDir: cwd,
      config,
      // Its guards are for arguments from strangers. These are ours, and the variables are the user's own.
      allowConfig: ['*'],
      allowEnvironment: Object.keys(env),
      unsafe: { allowUnsafeTemplateDir: true, allowUnsafeConfigEnvCount: true, allowAbbreviatedOptions: true },
      // With an empty string it would leave stdin open.
      input: () => Buffer.from(input),
      // By default it stops reading 50 ms after the exit, and takes a failure with no message for success.
      completion: { onClose: true, onExit: false },
      errors: (error, { exitCode, stdErr }) =>
        exitCode === 0 ? error : (failure = failureOf(args, cwd, exitCode, String(Buffer.concat(stdErr)))),
    });
    // It waits another 50 ms for a command that has printed nothing. An empty chunk counts as output.
    git.outputHandler((_, stdout) => stdout.once('end', () => stdout.emit('data', Buffer.alloc(0))));
    git.env(env);
    return git.raw(args).catch((error: unknown) => Promise.reject(failure ?? error));
  };
}

function failureOf(args: string[], cwd: string, exitCode: number, stderr: string): Error {
  if (exitCode < 0) return infrastructure(`git could not be started in ${cwd}.`, 'Install git, and put it on PATH.');
  const command = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  return infrastructure(`\`git ${command}\` failed in ${cwd}.`, 'Check free disk space and permissions.', stderr);
}

/** Creates a repository that stores and restores files byte for byte, whatever their `.gitattributes` say. */
export async function createRepository(gitDir: string): Promise<void> {
  await mkdir(path.join(gitDir, 'info'), { recursive: true });
  await gitIn(gitDir)(['init', '--quiet', '--bare', '--template=', '--initial-branch=main', '.']);
  await writeFile(path.join(gitDir, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
}

export async function hasCommit(git: Git, commit: string): Promise<boolean> {
  return (await git(['cat-file', '-e', `${commit}^{tree}`]).catch(() => undefined)) !== undefined;
}

export async function objectsOf(git: Git, root: string): Promise<string> {
  return path.resolve(root, (await git(['rev-parse', '--git-path', 'objects'])).trim());
}

export function splitPaths(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function joinPaths(files: string[]): string {
  return files.map((file) => `${file}\0`).join('');
}
