import { DEFAULT_OPERATOR_KEY_VARIABLE } from '../spec/schemas/chain.js';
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
import { findEcdsaKey } from '../tiers/chain/keys.js';

export type SpecWithKeys = Pick<Spec, 'generator' | 'validator' | 'chainValidation'> &
  Partial<Pick<Spec, 'escalation' | 'commands'>> &
  SpecWithVariables;

export function operatorKeyNames(spec: SpecWithKeys): string[] {
  return [DEFAULT_OPERATOR_KEY_VARIABLE, spec.chainValidation?.operator.privateKeyEnv ?? DEFAULT_OPERATOR_KEY_VARIABLE];
}

/** As bare hex, which every other way of writing them contains. */
function operatorKeys(env: Environment, spec: SpecWithKeys): string[] {
  return operatorKeyNames(spec).flatMap((name) => findEcdsaKey(env[name] ?? '') ?? []);
}

export function agentEnvironment(env: Environment, spec: SpecWithKeys): Environment {
  const keys = operatorKeys(env, spec);
  const holdsKey = (name: string): boolean => keys.some((key) => env[name]?.toLowerCase().includes(key));
  return without(inheritedEnvironment(env), (name) => operatorKeyNames(spec).includes(name) || holdsKey(name));
}

/** For preflight, commands, tests and the app. */
export function checksEnvironment(env: Environment, spec: SpecWithKeys): Environment {
  return withoutProjectPackages(agentEnvironment(env, spec));
}

/** As in `--run-cmd` and `--verify-cmd`. A check's line may also set a made-up key, which the app's tests then share. */
function typedSecrets({ generator, validator, escalation, commands = [] }: SpecWithKeys): string[] {
  const lines = [generator, validator, escalation?.generator].flatMap((agent) =>
    agent && 'args' in agent ? [[agent.command, ...(agent.args ?? [])].join(' '), ...Object.values(agent.env)] : [],
  );
  return [
    ...lines.flatMap(secretsInLine),
    ...commands.flatMap(({ command }) => secretsInLine(command).filter(looksGenerated)),
  ];
}

export function redactorFor(env: Environment, spec: SpecWithKeys): Redactor {
  const redactor = new Redactor();
  redactor.add([
    ...secretValues(env),
    ...operatorKeys(env, spec),
    ...operatorKeyNames(spec).flatMap((name) => env[name] ?? []),
    ...[spec.generator, spec.validator, spec.escalation?.generator].flatMap((agent) =>
      agent && 'env' in agent ? secretValues(agent.env) : [],
    ),
    ...typedSecrets(spec),
  ]);
  redactor.add(statedSecrets(spec, env), true);
  return redactor;
}
