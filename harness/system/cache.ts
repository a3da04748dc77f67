import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { without, type Environment } from './environment.js';

/** These differ from one invocation or run to the next, and steer no build. */
const INCIDENTAL = /^(_|PWD|OLDPWD|SHLVL|GIT_CEILING_DIRECTORIES|HARNESS_PROCESS_TAGS)$/;

/** The user's cache. It is in no project, so nothing that a workspace holds can pose as an entry. */
export function cacheFolder(env: Environment, kind: 'commands' | 'seeds'): string {
  return path.resolve(env.XDG_CACHE_HOME || path.join(env.HOME || homedir(), '.cache'), 'vitest-harness', kind);
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** All but files that a command's result may depend on, as far as the harness can see. */
export function circumstances(env: Environment): unknown {
  const variables = Object.entries(without(env, (name) => INCIDENTAL.test(name) || env[name] === undefined));
  return [process.version, process.platform, process.arch, variables.toSorted(([a], [b]) => (a < b ? -1 : 1))];
}
