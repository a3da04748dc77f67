import { mkdirSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { withHome, without, type Environment } from '../system/environment.js';
import type { Argv } from '../system/exec.js';
import { startProcess, type ProcessOptions, type RunningProcess } from '../system/process.js';
import { sandboxArguments, withoutCacheFolders, type Sandbox } from '../system/sandbox.js';
import { isInside } from '../system/scratch.js';
import type { Turn } from './agent.js';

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
  return home ? { ...withHome(env, home), TMPDIR: path.join(home, 'tmp') } : env;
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
  const env = withoutLoopbackProxy(sandbox ? withoutCacheFolders(options.env) : options.env);
  const own = { argv: launched, env, isWaitingForUs: turn.checkTool?.isRunning };
  return startProcess({ ...options, ...own, cwd: workspace, log, redactor, signal });
}

function sandboxed(argv: Argv, { hidden, visible }: Sandbox, writable: string[]): Argv {
  // `harness agent` may be given the project itself as its workspace.
  const outside = (files: string[]): string[] => files.filter((file) => !writable.some((each) => isInside(each, file)));
  return [
    'bwrap',
    ...sandboxArguments({ hidden: outside(hidden), visible: outside(visible) }, writable),
    '--',
    ...argv,
  ];
}
