import { DEFAULT_OPERATOR_KEY_VARIABLE } from '../spec/schemas/chain.js';
import type { Spec } from '../spec/spec.js';
import {
  inheritedEnvironment,
  secretValues,
  without,
  withoutProjectPackages,
  type Environment,
} from '../system/environment.js';
import { Redactor } from '../system/redactor.js';

type Keyholder = Pick<Spec, 'generator' | 'validator' | 'chainValidation'>;

export function operatorKeyNames(spec: Keyholder): string[] {
  return [DEFAULT_OPERATOR_KEY_VARIABLE, spec.chainValidation?.operator.privateKeyEnv ?? DEFAULT_OPERATOR_KEY_VARIABLE];
}

export function agentEnvironment(env: Environment, spec: Keyholder): Environment {
  return without(inheritedEnvironment(env), (name) => operatorKeyNames(spec).includes(name));
}

/** For preflight, commands, tests and the app. */
export function checksEnvironment(env: Environment, spec: Keyholder): Environment {
  return withoutProjectPackages(agentEnvironment(env, spec));
}

export function redactorFor(env: Environment, spec: Keyholder): Redactor {
  const redactor = new Redactor();
  redactor.add([
    ...secretValues(env),
    ...operatorKeyNames(spec).flatMap((name) => env[name] ?? []),
    ...[spec.generator, spec.validator].flatMap((agent) => (agent && 'env' in agent ? secretValues(agent.env) : [])),
  ]);
  return redactor;
}
