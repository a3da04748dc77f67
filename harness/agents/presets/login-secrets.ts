import { secretValues, type Environment } from '../../system/environment.js';

const SECRET_NAME = /^(AWS_BEARER_TOKEN_\w+|\w+_PASSPHRASE|ANTHROPIC_CUSTOM_HEADERS)$/;
const SECRET_IN_JSON = /"[\w-]*(?:key|token|secret|password|authorization)"\s*:\s*"(?:Bearer )?([^"]+)"/gi;

/** The secrets in a CLI's environment, with those that no usual name gives away, such as a key within inline settings. */
export function loginSecrets(env: Environment): string[] {
  const unusual = Object.entries(env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) ? [value] : [...value.matchAll(SECRET_IN_JSON)].map(([, secret]) => secret!),
  );
  return [...secretValues(env), ...unusual];
}
