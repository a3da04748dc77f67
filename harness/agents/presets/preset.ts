import type { Environment } from '../../system/environment.js';
import type { AgentSession, Turn } from '../agent.js';
import type { Parser } from './stream.js';

/** How a CLI is started for one turn. The prompt is always its stdin. */
export interface Invocation {
  args: string[];
  env?: Environment;
  /** JSON settings that it reads only from its workspace, by absolute path. They last for the turn. */
  files?: Record<string, object>;
}

/** What the spec adds to an invocation. */
export interface Additions {
  args: string[];
  /** The CLI's whole environment, with the spec's `env` in it. */
  env: Environment;
  /** What the program prints for `--version`. Asking takes time. Empty in a plan. */
  version: () => string;
}

/** All that differs between one agent CLI and another. */
export interface Preset {
  title: string;
  /** The names of its program, in order of preference. */
  programs: [string, ...string[]];
  remedies: { install: string; login: string };
  /** Matches the names of the user's variables that it needs to log in. */
  login(turn: Turn, env: Environment): RegExp;
  promptLimit?: { most: number; unit: 'characters' | 'bytes' };
  /** How long it may stay silent after its final event, where the usual time is too short. */
  graceMs?: number;
  /** The HTTP status that an exit code stands for. */
  statusByExitCode?: Record<number, number>;
  invocation(turn: Turn, additions: Additions): Invocation;
  parser(resumed?: AgentSession): Parser;
}

/** For an MCP call that runs the checks. The turn's own limit still holds. */
export const CHECK_TIMEOUT_MS = 60 * 60_000;

export function option(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [name, value];
}

/** Matches a whole name against any of these patterns. */
export function anyOf(...patterns: (string | false | undefined)[]): RegExp {
  return new RegExp(`^(${patterns.filter(Boolean).join('|')})$`);
}

export const AWS_LOGIN = String.raw`AWS_\w+`;
export const GOOGLE_CLOUD_LOGIN = String.raw`GOOGLE_APPLICATION_CREDENTIALS|GOOGLE_CLOUD_\w+|GCLOUD_PROJECT|CLOUDSDK_CONFIG`;
