import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { infrastructure } from './abort.js';
import { withHome, without, type Environment } from './environment.js';
import { bestEffort } from './errors.js';
import { execSync, type Argv } from './exec.js';

/** Where a confined process finds its temporary folder. The path is short, so that a socket fits in it. */
const TMPDIR = '/dev/tmp';
/** These would lead a package manager to a folder that is read-only in the sandbox. `npx` sets the first. */
const CACHE_FOLDERS =
  /^(npm_config_(cache|store_dir|devdir)|YARN_(CACHE|GLOBAL)_FOLDER|(COREPACK|PNPM)_HOME|(BUN_INSTALL|PIP|UV)_CACHE_DIR|GO(MOD)?CACHE)$/i;
/** A line of `.npmrc` that says where packages come from and holds no secret, or only names a variable. */
const PUBLIC_NPM_SETTING =
  /^((@[^\s:=]+:)?registry\s*=\s*[^\s@?]+|(cafile|strict-ssl)\s*=.*|\/\/[^\s@=]+\s*=\s*"?\$\{\w+\}"?)$/;

export interface Sandbox {
  /** Files and folders that the process cannot see. */
  hidden: string[];
  /** Those that it can still read, even if they are in a hidden folder. */
  visible: string[];
}

/** A sandbox for the workspace's code. A process can always write to the folder that it starts in. */
export interface CodeSandbox extends Sandbox {
  writable: string[];
  /** The path of bubblewrap, found before the spec's variables could change PATH. */
  program: string;
  /** Holds its HOME and its TMPDIR. It cannot write here itself, so it cannot turn either into a link. */
  state: string;
}

/** The same sandbox, with more to read or write. */
export function widened(
  sandbox: CodeSandbox | undefined,
  { visible = [], writable = [] }: Partial<Pick<CodeSandbox, 'visible' | 'writable'>>,
): CodeSandbox | undefined {
  if (!sandbox) return undefined;
  return { ...sandbox, visible: [...sandbox.visible, ...visible], writable: [...sandbox.writable, ...writable] };
}

/**
 * Bubblewrap's arguments: the whole disk is read-only, except for `writable`, and no other process is seen. Of two rules
 * for a file, that of the longer path holds.
 */
export function sandboxArguments({ hidden, visible }: Sandbox, writable: string[]): string[] {
  const real = (targets: string[]): string[] => [
    ...new Set(targets.filter(existsSync).map((target) => realpathSync(target))),
  ];
  // A plain bind allows no device, so a read would fail. Yarn crashes on an rc file that it cannot read.
  const hide = (target: string): string[] =>
    statSync(target).isDirectory() ? ['--tmpfs', target] : ['--dev-bind', '/dev/null', target];
  const mounts = [
    ...real(hidden).map(hide),
    ...real(visible).map((target) => ['--ro-bind', target, target]),
    ...real(writable).map((target) => ['--bind', target, target]),
  ];
  return [
    ...'--ro-bind / / --dev /dev --unshare-pid --proc /proc --cap-drop ALL --die-with-parent'.split(' '),
    ...mounts.toSorted((a, b) => a.at(-1)!.length - b.at(-1)!.length).flat(),
  ];
}

export function withoutCacheFolders(env: Environment): Environment {
  return without(env, (name) => CACHE_FOLDERS.test(name));
}

export function usersNpmrc(env: Environment): string {
  return env.npm_config_userconfig || env.NPM_CONFIG_USERCONFIG || path.join(env.HOME || homedir(), '.npmrc');
}

/** The user's `.npmrc` is hidden for its tokens, and an install still needs the user's registry. */
function publicNpmSettings(env: Environment): string {
  const lines = bestEffort(() => readFileSync(usersNpmrc(env), 'utf8').split('\n')) ?? [];
  return lines
    .map((line) => line.trim())
    .filter((line) => PUBLIC_NPM_SETTING.test(line))
    .join('\n');
}

export function confined(
  { argv, env, cwd }: { argv: Argv; env: Environment; cwd: string },
  sandbox: CodeSandbox,
): { argv: Argv; env: Environment } {
  const [home, tmp] = [path.join(sandbox.state, 'home'), path.join(sandbox.state, 'tmp')];
  for (const folder of [home, tmp]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const npmrc = path.join(sandbox.state, 'npmrc');
  writeFileAtomic.sync(npmrc, publicNpmSettings(env), { fsync: false });
  const rules = sandboxArguments({ ...sandbox, visible: [...sandbox.visible, npmrc] }, [
    cwd,
    home,
    ...sandbox.writable,
  ]);
  const own = without(withHome(withoutCacheFolders(env), home), (name) => /^npm_config_userconfig$/i.test(name));
  return {
    argv: [sandbox.program, ...rules, '--bind', tmp, TMPDIR, '--chdir', cwd, '--', ...argv],
    env: { ...own, TMPDIR, npm_config_userconfig: npmrc },
  };
}

/** Aborts unless this line of bubblewrap's runs. */
export function requireBubblewrap(argv: Argv, env: Environment): void {
  const { status, stderr } = execSync(argv, { env });
  if (status === 0) return;
  throw infrastructure(
    `"sandbox" needs bubblewrap, and ${status === undefined ? 'there is no bwrap on PATH' : 'it does not run here'}.`,
    'Install the package bubblewrap (Linux only) and allow user namespaces, or remove "sandbox".',
    stderr,
  );
}
