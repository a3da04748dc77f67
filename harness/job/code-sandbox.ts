import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import path from 'node:path';
import which from 'which';
import { RECIPE_FOLDER, RUNS_FOLDER } from '../model/workspace-layout.js';
import { recordingsFolders } from '../spec/resources/recordings.js';
import { ownCommands, testFiles, type ListedSpec, type Spec } from '../spec/spec.js';
import { cacheFolder } from '../system/cache.js';
import { withoutProjectPackages, type Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { confined, requireBubblewrap, usersNpmrc, type CodeSandbox, type Sandbox } from '../system/sandbox.js';
import { isInside } from '../system/scratch.js';
import { planTiers } from '../tiers/index.js';
import { canBeHidden, commonGitFolder, manifestAbove, sandboxFor } from './agent-sandbox.js';

const CREDENTIALS_IN_HOME = [
  '.ssh .gnupg .netrc .git-credentials .password-store .local/share/keyrings',
  '.aws .azure .kube .docker .terraform.d .vault-token .pgpass .foundry/keystores',
  '.npmrc .yarnrc .yarnrc.yml .pypirc .cargo/credentials.toml .gem/credentials',
  '.claude .claude.json .codex .cursor .gemini .pi .local/share/opencode',
].flatMap((line) => line.split(' '));
const CREDENTIALS_IN_CONFIG = ['gh', 'gcloud', 'git/credentials', 'cursor', 'opencode', 'hardhat-nodejs'];
/** A read-only disk does not stop a connection to a socket, and these would act with the user's rights. */
const SOCKETS_IN_RUNTIME_FOLDER = ['bus', 'systemd', 'keyring', 'gnupg', 'docker.sock', 'podman'];

/** The agent's sandbox, less the user's credentials, for the code in `workspace`. `state` gets its HOME and TMPDIR. */
export function codeSandboxFor(
  spec: ListedSpec,
  { workspace, runDirectory, state }: { workspace: string; runDirectory: string; state: string },
  env: Environment,
): CodeSandbox | undefined {
  if (!spec.sandbox) return undefined;
  const logs = [spec.runs, runDirectory, ...Object.values(spec.logging)];
  const caches = path.dirname(cacheFolder(env, 'commands'));
  const others = [...logs, '/tmp', caches, ...credentials(env)].filter((each) => canBeHidden(each, spec));
  const hidden = [...sandboxFor(spec, [], env).hidden, ...others];
  const tools = ownTools().filter((folder) => hidden.some((each) => isInside(each, folder)));
  const whole = { hidden, visible: [...tools, ...namedByCommands(spec), manifestAbove(workspace)] };
  const program = which.sync('bwrap', { path: withoutProjectPackages(env).PATH, nothrow: true }) ?? 'bwrap';
  return { ...withinWorkspace(whole, spec, workspace, env), writable: [], program, state };
}

/** Aborts if the sandbox cannot be had, so that this is never taken for a failure of the app. */
export function requireCodeSandbox(sandbox: CodeSandbox | undefined, env: Environment): void {
  if (sandbox) requireBubblewrap(confined({ argv: ['true'], env, cwd: sandbox.state }, sandbox).argv, env);
}

function credentials(env: Environment): string[] {
  const home = env.HOME || homedir();
  const under = (folder: string | undefined, names: string[]): string[] =>
    folder ? names.map((name) => path.join(folder, name)) : [];
  return [
    ...under(home, CREDENTIALS_IN_HOME),
    ...under(path.join(home, '.config'), CREDENTIALS_IN_CONFIG),
    ...under(env.XDG_CONFIG_HOME, CREDENTIALS_IN_CONFIG),
    ...under(env.XDG_RUNTIME_DIR, SOCKETS_IN_RUNTIME_FOLDER),
    usersNpmrc(env),
    '/var/run/docker.sock',
    ...(env.SSH_AUTH_SOCK ? [env.SSH_AUTH_SOCK] : []),
  ];
}

/** Node and the harness's packages run the checks, wherever they are installed. */
function ownTools(): string[] {
  const own = path.dirname(createRequire(import.meta.url).resolve('#package'));
  return [path.resolve(process.execPath, '../..'), /^.*?\/node_modules(?=\/)/.exec(own)?.[0] ?? own];
}

/** A script that a command names by `{root}` may lie beside the spec. Whole folders stay hidden. */
function namedByCommands(spec: Spec): string[] {
  return ownCommands(spec)
    .flatMap(({ command }) => [...command.matchAll(/\{root\}(\/[^\s'"`;&|<>()]+\.\w+)(?![\w/])/g)])
    .map(([, file]) => path.join(spec.root, file!));
}

/**
 * `validate` may work in the project itself. Its build then needs its `.env`, its repository, its tests and the scripts
 * in the spec's folder, of which it can change only the first. A compiler would skip a covered file, and pass.
 */
function withinWorkspace({ hidden, visible }: Sandbox, spec: ListedSpec, workspace: string, env: Environment): Sandbox {
  const root = realpathSync(spec.root);
  const located = (file: string): string =>
    isInside(spec.root, file) ? path.join(root, path.relative(spec.root, file)) : file;
  const isOutside = (file: string): boolean => !isInside(workspace, located(file));
  const secret = filesWithHiddenChecks(spec);
  const open = [...spec.inputs, ...Object.keys(spec.seal)].filter((file) => !secret.includes(file)).map(located);
  const runs = [spec.runs, path.join(spec.root, RECIPE_FOLDER, RUNS_FOLDER), ...Object.values(spec.logging)];
  const checks = [...secret, ...recordingsFolders(spec), ...runs];
  const isInPlace = isInside(workspace, root);
  const readOnly = [path.join(workspace, '.git'), path.join(root, RECIPE_FOLDER), located(path.dirname(spec.file))];
  // The code may have left a link there, to have something else shown.
  const isPlain = (file: string): boolean => file !== workspace && bestEffort(() => realpathSync(file)) === file;
  return {
    hidden: [...hidden.filter(isOutside), ...checks.filter((each) => canBeHidden(each, spec))],
    visible: [
      ...visible.filter(isOutside),
      ...[...open, ...(isInPlace ? readOnly : [])].filter((file) => !isOutside(file) && isPlain(file)),
      ...(isInPlace ? commonGitFolder(root, env) : []),
    ],
  };
}

function filesWithHiddenChecks(spec: ListedSpec): string[] {
  const tests = testFiles(spec);
  const open = [...tests, ...[...spec.prd, ...spec.context].map(({ file }) => file)];
  // Not every check knows its file.
  const hidesOthers = planTiers(spec).some(({ hidden, source }) => hidden && !tests.includes(source?.file ?? ''));
  return [
    ...[...spec.tests.vitest, ...spec.tests.playwright].filter(({ hidden }) => hidden).map(({ file }) => file),
    ...(hidesOthers ? spec.inputs.filter((file) => !open.includes(file)) : []),
  ];
}
