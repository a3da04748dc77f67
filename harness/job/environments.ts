import { pluginsOf } from '../plugins/index.js';
import type { Spec } from '../spec/spec.js';
import { statedSecrets, type SpecWithVariables } from '../spec/variables.js';
import {
  inheritedEnvironment,
  secretValues,
  without,
  withoutProjectPackages,
  type Environment,
} from '../system/environment.js';
import { Redactor } from '../system/redactor.js';
import { looksGenerated, secretsInLine } from '../system/secret-variables.js';

export type SpecWithKeys = Pick<Spec, 'generator' | 'validator'> &
  Partial<Pick<Spec, 'escalation' | 'commands' | 'planner'>> &
  SpecWithVariables;

/** The plugins' own keys, which no agent and no check gets. */
export function withheldSecrets(
  spec: Partial<Spec>,
  env: Environment,
): Record<'variables' | 'values' | 'folders', string[]> {
  const all = pluginsOf(spec).flatMap((plugin) => plugin.secrets?.(spec, env) ?? []);
  return {
    variables: all.flatMap(({ variables }) => variables),
    values: all.flatMap(({ values }) => values),
    folders: all.flatMap(({ folders }) => folders),
  };
}

export function agentEnvironment(env: Environment, spec: SpecWithKeys): Environment {
  const { variables, values } = withheldSecrets(spec, env);
  const holdsKey = (name: string): boolean =>
    values.some((key) => env[name]?.toLowerCase().includes(key.toLowerCase()));
  return without(inheritedEnvironment(env), (name) => variables.includes(name) || holdsKey(name));
}

/** For preflight, commands, tests and the app. */
export function checksEnvironment(env: Environment, spec: SpecWithKeys): Environment {
  return withoutProjectPackages(agentEnvironment(env, spec));
}

/** As in `--run-cmd` and `--verify-cmd`. A check's line may also set a made-up key, which the app's tests then share. */
function typedSecrets({ generator, validator, planner, escalation, commands = [] }: SpecWithKeys): string[] {
  const lines = [generator, validator, planner, escalation?.generator].flatMap((agent) =>
    agent && 'args' in agent ? [[agent.command, ...(agent.args ?? [])].join(' '), ...Object.values(agent.env)] : [],
  );
  return [
    ...lines.flatMap(secretsInLine),
    ...commands.flatMap(({ command }) => secretsInLine(command).filter(looksGenerated)),
  ];
}

/** Those that the spec's own text holds. */
export function writtenSecrets(spec: SpecWithKeys): string[] {
  const agents = [spec.generator, spec.validator, spec.planner, spec.escalation?.generator];
  return [
    ...agents.flatMap((agent) => (agent && 'env' in agent ? secretValues(agent.env) : [])),
    ...typedSecrets(spec),
  ];
}

export function redactorFor(env: Environment, spec: SpecWithKeys): Redactor {
  const redactor = new Redactor();
  const { variables, values } = withheldSecrets(spec, env);
  redactor.add([
    ...secretValues(env),
    ...values,
    ...variables.flatMap((name) => env[name] ?? []),
    ...writtenSecrets(spec),
  ]);
  redactor.add(statedSecrets(spec, env), true);
  return redactor;
}
