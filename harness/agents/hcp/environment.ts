import { parseEnv } from 'node:util';
import { secretValues, without, type Environment } from '../../system/environment.js';
import type { Inputs } from './inputs.js';
import type { Hcp } from './schema.js';
import type { ReportProblem, KeyPath } from './toml.js';

const MODEL_VARIABLES = ['id_env', 'base_url_env', 'api_key_env'] as const;
const OFFLINE = { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' };

export interface Variables {
  /** Every variable that the file can refer to. */
  known: Environment;
  /** Those that the agent gets. */
  passed: Environment;
  secrets: string[];
}

/** A later file wins over an earlier one. */
export function readEnvFiles({ env }: Hcp, inputs: Inputs): Environment {
  const texts = env.files.map(([index, file]) => inputs.text(['env', 'files', index], file) ?? '');
  return Object.fromEntries(texts.flatMap((text) => Object.entries(parseEnv(text))));
}

export function resolveVariables(
  { env, model, run }: Hcp,
  { files, process, withheld }: { files: Environment; process: Environment; withheld: string[] },
  report: ReportProblem,
): Variables {
  const merged = { ...(env.override ? { ...process, ...files } : { ...files, ...process }), ...env.set };
  const known = without(merged, (name) => withheld.includes(name) || merged[name] === undefined);

  const needed: { key: KeyPath; name: string }[] = [
    ...env.required.map(([index, name]) => ({ key: ['env', 'required', index], name })),
    ...env.passthrough.map(([index, name]) => ({ key: ['env', 'passthrough', index], name })),
    ...MODEL_VARIABLES.flatMap((key) => (model[key] ? [{ key: ['model', key], name: model[key] }] : [])),
  ];
  for (const { key, name } of needed.filter((variable) => !known[variable.name])) {
    if (withheld.includes(name)) report(key, "names the chain operator's key", 'Remove it: no agent gets that key.');
    else report(key, `names ${shown(name)}, which is not set`, 'Export it, or put it in one of "env.files".');
  }

  const named = [...needed.map(({ name }) => name), ...env.optional.map(([, name]) => name)];
  const wanted = new Set([...named, ...Object.keys({ ...files, ...env.set })]);
  const passed = { ...without(known, (name) => !wanted.has(name)), ...(run.offline && OFFLINE) };
  const secrets = [
    ...[files, passed].flatMap(secretValues),
    ...withheld.map((name) => files[name]),
    model.api_key_env && known[model.api_key_env],
  ];
  return { known, passed, secrets: secrets.filter((secret) => secret !== undefined) };
}

/** People paste a key where its variable's name belongs. */
function shown(name: string): string {
  return name.length > 24 && /[a-z]/.test(name) ? `${name.slice(0, 4)}…` : name;
}
