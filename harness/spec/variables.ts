import type { Source } from '../model/check.js';
import type { Environment } from '../system/environment.js';
import { isMaskable } from '../system/redactor.js';
import { isSecret, secretsOf } from '../system/secret-variables.js';
import { fillPlaceholders, placeholdersIn } from '../system/text.js';
import type { Spec } from './spec.js';

const VARIABLE = /^env\.(?=\w+$)/;
/** A field that says who the user is. Masking its value would hide it from the judge, on every page that shows it. */
const NAMES_A_USER = /^(?!.*(pass|secret|token|key|pin|code)).*(mail|user|name|login|account)/i;

export type SpecWithVariables = Partial<
  Pick<Spec, 'file' | 'lines' | 'services' | 'env' | 'reset' | 'users' | 'smoke'>
>;

/** A `{placeholder}` in `text`, which is the value of `key`. */
export interface PlaceholderUse {
  placeholder: string;
  key: string;
  text: string;
  source: Source;
}

export function placeholderUses(value: unknown, source: Source, key = ''): PlaceholderUse[] {
  if (typeof value === 'string')
    return placeholdersIn(value).map((placeholder) => ({ placeholder, key, text: value, source }));
  if (typeof value !== 'object' || value === null) return [];
  const keepsKey = Array.isArray(value) || key === 'headers';
  return Object.entries(value).flatMap(([name, inner]) =>
    name === 'source' && inner === source ? [] : placeholderUses(inner, source, keepsKey ? key : name),
  );
}

/** In what the spec gives its processes. */
export function usesInProcesses({ file = '', lines, services = {}, env, reset }: SpecWithVariables): PlaceholderUse[] {
  return [
    ...Object.values(services).flatMap((service) => placeholderUses(service, service.source)),
    ...placeholderUses(env, { file, line: lines?.env ?? 1 }),
    ...placeholderUses(reset, { file, line: lines?.reset ?? 1 }),
  ];
}

/** In what the checks send to the app. */
export function usesInTraffic({ users = {}, smoke }: SpecWithVariables): PlaceholderUse[] {
  return [...Object.values(users), ...(smoke?.requests ?? [])].flatMap((each) => placeholderUses(each, each.source));
}

/** The name of the variable that a placeholder stands for, if it is an `{env.NAME}`. */
export function variableOf({ placeholder }: Pick<PlaceholderUse, 'placeholder'>): string | undefined {
  return VARIABLE.test(placeholder) ? placeholder.replace(VARIABLE, '') : undefined;
}

/** The value of each `{env.NAME}`. */
export function variableValues(env: Environment): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value = '']) => [`env.${name}`, value]));
}

/** The values that the spec takes from variables and uses as passwords or tokens, whatever those variables are called. */
export function statedSecrets(spec: SpecWithVariables, env: Environment): string[] {
  const valueOf = (use: PlaceholderUse): string => env[variableOf(use) ?? ''] ?? '';
  const isSecretThere = (use: PlaceholderUse): boolean => {
    const { key, text, placeholder } = use;
    const options = text
      .split(`{${placeholder}}`)
      .slice(0, -1)
      .map((before) => /([\w-]+)[ =]["']?$/.exec(before)?.[1] ?? '');
    const within = secretsOf(key, fillPlaceholders(text, variableValues(env)));
    return [key, ...options].some((name) => isSecret(name, valueOf(use))) || within.includes(valueOf(use));
  };
  const values = [
    ...usesInTraffic(spec).filter(({ key }) => !NAMES_A_USER.test(key)),
    ...usesInProcesses(spec).filter(isSecretThere),
  ].map(valueOf);
  // Masking a password such as "admin" would garble a brief that uses the word.
  return values.filter((value) => isMaskable(value) || !JSON.stringify(spec).includes(value));
}
