import path from 'node:path';

export type Environment = Record<string, string | undefined>;

const SET_BY_VITEST = /^(VITEST.*|NODE_ENV|TEST|BASE_URL|MODE|DEV|PROD|SSR|FORCE_TTY|FORCE_COLOR)$/;
const SET_BY_NPM_RUN =
  /^(npm_(package_.*|lifecycle_.*|command|execpath|node_execpath|config_(local_prefix|user_agent|call|package))|INIT_CWD)$/;
const POINTS_AT_A_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;
/** Files through which a step of GitHub Actions reports, and steers the later steps. */
const SPEAKS_FOR_THE_JOB = /^GITHUB_(STEP_SUMMARY|OUTPUT|ENV|PATH|STATE)$/;
const STEERS_THIS_RUN = /^HARNESS_(MAX_ATTEMPTS|TRIALS|CONTINUE|WORKSPACE|AGENT|FROZEN|REJUDGE|NO_CACHE)$/;
const SECRET_NAME =
  /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASS|PASSWORD|PASSWD|PASSPHRASE|MNEMONIC)(_(HEX|DER|BASE64|PEM|RAW|BASE))?$|^(AWS_BEARER_TOKEN_\w+|ANTHROPIC_CUSTOM_HEADERS)$/i;
const SECRET_IN_JSON = /"[\w-]*(?:key|token|secret|password|authorization)"\s*:\s*"(?:Bearer )?([^"]+)"/gi;
const PASSWORD_IN_URL = /\b[a-z][a-z+]*:\/\/[^\s/:@]*:([^\s/@]+)@/gi;
const REGISTRY_LOGIN = /^(NPM_TOKEN|NODE_AUTH_TOKEN|YARN_NPM_AUTH_TOKEN)$/;

export function without(env: Environment, drop: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !drop(name)));
}

/** The user's environment, less what the tools that started the harness added to it. */
export function inheritedEnvironment(env: Environment): Environment {
  const added = [SET_BY_VITEST, SET_BY_NPM_RUN, POINTS_AT_A_REPOSITORY, SPEAKS_FOR_THE_JOB, STEERS_THIS_RUN];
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
  return without(env, (name) => SECRET_NAME.test(name) && !REGISTRY_LOGIN.test(name));
}

/** The values of secret variables, and the keys and passwords within the inline settings and addresses of the others. */
export function secretValues(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name)
      ? [value]
      : [...value.matchAll(SECRET_IN_JSON), ...value.matchAll(PASSWORD_IN_URL)].map(([, secret]) => secret!),
  );
}
