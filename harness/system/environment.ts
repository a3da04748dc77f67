import path from 'node:path';
import { isSecret, secretsOf } from './secret-variables.js';

export type Environment = Record<string, string | undefined>;

const SET_BY_VITEST = /^(VITEST.*|NODE_ENV|TEST|BASE_URL|MODE|DEV|PROD|SSR|FORCE_TTY|FORCE_COLOR)$/;
const SET_BY_NPM_RUN =
  /^(npm_(package_.*|lifecycle_.*|command|execpath|node_execpath|config_(local_prefix|user_agent|call|package))|INIT_CWD)$/;
const POINTS_AT_A_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;
/** Files through which a step of GitHub Actions reports, and steers the later steps. */
const GITHUB_COMMAND_FILES = /^GITHUB_(STEP_SUMMARY|OUTPUT|ENV|PATH|STATE)$/;
const RUN_OPTIONS = /^HARNESS_(MAX_ATTEMPTS|TRIALS|CONTINUE|WORKSPACE|AGENT|FROZEN|REJUDGE|NO_CACHE|IN_PLACE)$/;
const REGISTRY_LOGIN = /^(NPM_TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_TOKEN|npm_config_.*_(auth|authToken|password))$/i;

export function without(env: Environment, drop: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !drop(name)));
}

/** The user's environment, less what the tools that started the harness added to it. */
export function inheritedEnvironment(env: Environment): Environment {
  const added = [SET_BY_VITEST, SET_BY_NPM_RUN, POINTS_AT_A_REPOSITORY, GITHUB_COMMAND_FILES, RUN_OPTIONS];
  return { ...without(env, (name) => added.some((pattern) => pattern.test(name))), NO_COLOR: '1' };
}

/** Stops git from looking above the workspace, where it would find the user's repository. */
export function confineGit(env: Environment, workspace: string): Environment {
  return { ...env, GIT_CEILING_DIRECTORIES: path.dirname(workspace) };
}

/** Hides the packages of the project that holds the specs: an app must declare the tools that it needs. */
export function withoutProjectPackages(env: Environment): Environment {
  const folders = (env.PATH ?? '').split(path.delimiter).filter((folder) => !/node_modules\/\.bin\/?$/.test(folder));
  return { ...without(env, (name) => name === 'NODE_PATH'), PATH: folders.join(path.delimiter) };
}

export function withoutSecrets(env: Environment): Environment {
  return without(env, (name) => isSecret(name, env[name] ?? '') && !REGISTRY_LOGIN.test(name));
}

export function secretValues(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOf(name, value));
}

/** The tag that this process was started with, and that all its descendants have. */
export function ownTag(): string | undefined {
  return process.env.HARNESS_PROCESS_TAGS?.split(',').at(-1);
}

/** Points every folder that a program keeps state in at `home`. */
export function withHome(env: Environment, home: string): Environment {
  return {
    ...without(env, (name) =>
      /^(XDG_\w+|DBUS_SESSION_BUS_ADDRESS|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME)$/.test(name),
    ),
    HOME: home,
    XDG_CONFIG_HOME: path.join(home, '.config'),
    XDG_CACHE_HOME: path.join(home, '.cache'),
    XDG_DATA_HOME: path.join(home, '.local/share'),
    XDG_STATE_HOME: path.join(home, '.local/state'),
  };
}
