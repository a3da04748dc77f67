import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { without, type Environment } from '../system/environment.js';
import { startProcess, type ProcessOptions, type RunningProcess } from '../system/process.js';
import type { Sandbox, Turn } from './agent.js';

/** What any program needs to find its tools, its files and the network. */
const BASICS = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TERM|TZ|LANG|LC_\w+|NO_COLOR|XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$/,
  /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|npm_config_registry|COREPACK_(HOME|NPM_REGISTRY))$/i,
  /^NODE_USE_(ENV_PROXY|SYSTEM_CA)$/,
  /^(GIT_CEILING_DIRECTORIES|HARNESS_PROCESS_TAGS)$/,
];

/** The basics, and the variables whose names match `login`. */
export function minimalEnvironment(turn: Turn, login: RegExp): Environment {
  const isUnneeded = (name: string): boolean =>
    !turn.passEnv?.includes(name) && ![...BASICS, login].some((pattern) => pattern.test(name));
  return isolated(without(turn.env, isUnneeded), turn);
}

/** Under `isolate`, points every folder that a program keeps state in at the agent's own HOME. */
export function isolated(env: Environment, { home }: Turn): Environment {
  if (!home) return env;
  return {
    ...without(env, (name) =>
      /^(XDG_\w+|DBUS_SESSION_BUS_ADDRESS|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME)$/.test(name),
    ),
    HOME: home,
    TMPDIR: path.join(home, 'tmp'),
    XDG_CONFIG_HOME: path.join(home, '.config'),
    XDG_CACHE_HOME: path.join(home, '.cache'),
    XDG_DATA_HOME: path.join(home, '.local/share'),
    XDG_STATE_HOME: path.join(home, '.local/state'),
  };
}

/** The harness's tools and the app are on loopback, which no proxy can reach. Programs differ in the spelling they read. */
function withoutLoopbackProxy(env: Environment): Environment {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name) && env[name])) return env;
  const hosts = `${env.no_proxy ?? ''},${env.NO_PROXY ?? ''}`.split(/[\s,]+/).filter(Boolean);
  // A star counts only by itself.
  const list = hosts.includes('*') ? '*' : [...new Set([...hosts, 'localhost', '127.0.0.1', '::1'])].join(',');
  return { ...env, NO_PROXY: list, no_proxy: list };
}

export type AgentProcess = Pick<ProcessOptions, 'argv' | 'env' | 'timeoutMs' | 'idleMs' | 'stdin' | 'onStdoutLine'>;

/** Every agent's process starts here, so that none escapes the sandbox. */
export function startAgentProcess(turn: Turn, options: AgentProcess, receipt?: string): RunningProcess {
  const { workspace, log, redactor, signal, sandbox, home, stateFolder } = turn;
  for (const folder of [stateFolder, ...(home ? [path.join(home, 'tmp')] : [])]) mkdirSync(folder, { recursive: true });
  const writable = [workspace, stateFolder, ...(home ? [home] : [])];
  const argv = sandbox ? sandboxed(options.argv, sandbox, writable) : options.argv;
  const [file] = argv;
  const program = file.includes('/') ? path.resolve(workspace, file) : file;
  // A shell in between would report a program that is missing as one that failed.
  const leavesReceipt = receipt && which.sync(program, { path: options.env.PATH, nothrow: true });
  const launched: ProcessOptions['argv'] = leavesReceipt
    ? ['/bin/sh', '-c', '(exec "$@") && : > "$0"', receipt, ...argv]
    : argv;
  const own = { argv: launched, env: withoutLoopbackProxy(options.env), isWaitingForUs: turn.checkTool?.isRunning };
  return startProcess({ ...options, ...own, cwd: workspace, log, redactor, signal });
}

/** Under bubblewrap the whole disk is read-only, except for `writable`, and the agent sees no process but its own. */
export function sandboxed(
  argv: ProcessOptions['argv'],
  { hidden, visible }: Sandbox,
  writable: string[],
): ProcessOptions['argv'] {
  const real = (targets: string[]): string[] => targets.filter(existsSync).map((target) => realpathSync(target));
  const hide = (target: string): string[] =>
    statSync(target).isDirectory() ? ['--tmpfs', target] : ['--ro-bind', '/dev/null', target];
  return [
    'bwrap',
    ...'--ro-bind / / --dev /dev --unshare-pid --proc /proc --cap-drop ALL --die-with-parent'.split(' '),
    ...real(hidden).flatMap(hide),
    ...real(visible).flatMap((target) => ['--ro-bind', target, target]),
    ...real(writable).flatMap((target) => ['--bind', target, target]),
    '--',
    ...argv,
  ];
}
