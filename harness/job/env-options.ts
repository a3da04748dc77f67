import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import type { JobOptions } from './job.js';

const DEFAULT_IDLE_MS = 10 * 60_000;

export function wholeNumber(name: string, value: string | undefined, least = 1): number | undefined {
  if (value === undefined) return undefined;
  if (/^\d{1,9}$/.test(value.trim()) && Number(value) >= least) return Number(value);
  throw new Abort('bad-spec', `${name} must be a whole number from ${least} up, not "${value}".`);
}

export function isOn(variable: string | undefined): boolean {
  return !/^(|0|false|no|off)$/i.test(variable?.trim() ?? '');
}

/** `rejudge` may name assertions, as a list or with commas. */
export function judgingOf(frozen = false, rejudge: boolean | string | string[] = false): JobOptions['judging'] {
  if (frozen && rejudge)
    throw new Abort('bad-spec', '"frozen" never calls the judge and "rejudge" always does. Choose one.');
  if (typeof rejudge === 'boolean') return frozen ? 'frozen' : rejudge ? 'rejudge' : undefined;
  const words = typeof rejudge === 'string' ? rejudge.split(',') : rejudge;
  const ids = words.map((word) => word.trim().replace(/^semantic:/, '')).filter(Boolean);
  if (ids.length === 0) throw new Abort('bad-spec', '"rejudge" names no assertion. Give ids, as in --rejudge=C1,C4.');
  return { rejudge: ids };
}

/** A variable is a switch, or has ids. */
function switchOrText(variable = ''): boolean | string {
  return isOn(variable) && (/^(1|true|yes|on)$/i.test(variable.trim()) || variable);
}

/** The settings that variables give. An empty variable counts as unset. */
export function optionsFromEnvironment(env: Environment): JobOptions {
  const number = (name: string): number | undefined => wholeNumber(name, env[name] || undefined);
  const timeoutSeconds = number('HARNESS_AGENT_TIMEOUT_S');
  return {
    agent: {
      agent: env.HARNESS_AGENT || undefined,
      model: env.HARNESS_MODEL || undefined,
      repairModel: env.HARNESS_FIX_MODEL || undefined,
      noModelSwitch: isOn(env.HARNESS_NO_MODEL_SWITCH),
      timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
    },
    judging: judgingOf(isOn(env.HARNESS_FROZEN), switchOrText(env.HARNESS_REJUDGE)),
    cache: !isOn(env.HARNESS_NO_CACHE),
    inPlace: isOn(env.HARNESS_IN_PLACE) || undefined,
    skillsRepo: { repo: env.HARNESS_SKILLS_REPO || undefined, ref: env.HARNESS_SKILLS_REF || undefined },
    continue: env.HARNESS_CONTINUE || undefined,
    trials: number('HARNESS_TRIALS'),
    maxAttempts: number('HARNESS_MAX_ATTEMPTS'),
    agentIdleMs: number('HARNESS_AGENT_IDLE_TIMEOUT_MS') ?? DEFAULT_IDLE_MS,
  };
}
