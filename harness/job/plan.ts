import path from 'node:path';
import { checkId } from '../model/check.js';
import { DIGEST_PREFIX, type Plan } from '../store/plan.js';
import { digestOf } from '../system/cache.js';
import { isOfPlugin } from '../tiers/index.js';
import { argsOf } from './cli-args.js';
import { incrementsOf } from './increments.js';
import type { Job } from './job.js';

const DEFAULT_ESCALATE_AFTER = 2;

const NOT_CHECKS = new Set([
  'generator',
  'prompts',
  'recipePrompts',
  'checkDuringTurn',
  'escalation',
  'budget',
  'maxAttempts',
  'rollback',
  'humanGate',
  'trials',
  'parallelTrials',
  'matrix',
  'lines',
  'imports',
]);

export function planOf(job: Job, directory: string): Plan {
  const { spec } = job;
  const requests = job.checks.filter(({ id, hidden }) => id.startsWith('request:') && !hidden);
  return {
    mode: 'run',
    specPath: spec.file,
    runDirectory: directory,
    workspace: path.join(directory, 'workspace'),
    maxAttempts: job.maxAttempts,
    checkIds: job.checks.map(({ id }) => id),
    pluginTiers: Object.fromEntries(job.checks.filter(isOfPlugin).map(({ id, tier }) => [id, tier])),
    judgeCategory: spec.schemaVersion > 2 ? 'eval' : undefined,
    statements: Object.fromEntries([
      ...requests.map(({ id, description }) => [id, description]),
      ...(spec.contract?.assertions ?? []).map(({ id, statement }) => [checkId('semantic', id), statement]),
    ]),
    checksDigest: checksDigestOf(job),
    increments: incrementsOf(spec),
    policy: {
      budget: spec.budget,
      rollback: spec.rollback,
      humanGate: spec.humanGate,
      escalation: escalationOf(job),
      guards: spec.planner && job.judging !== 'frozen' ? true : undefined,
    },
    branch: job.branch && {
      base: job.branch.base,
      ref: job.branch.ref,
      mergeBase: job.branch.mergeBase,
      head: job.branch.head,
    },
    risk: spec.risk,
    definitionOfDone: spec.definitionOfDone,
    args: argsOf(job),
  };
}

/** All of the spec but what only steers an agent, so that a key added later counts as a check until it is listed. */
export function checksDigestOf({ spec, judging }: Job): string {
  const checks = Object.entries({ ...spec, judging }).filter(([key]) => !NOT_CHECKS.has(key));
  const text = JSON.stringify(Object.fromEntries(checks), (key, value: unknown) => {
    if (!value || typeof value !== 'object' || Array.isArray(value)) return value;
    // The line of a check changes with the order of the keys above it.
    if (key === 'source' && 'file' in value && spec.inputs.includes(String(value.file))) return undefined;
    return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
  });
  // The same project may lie elsewhere on another machine.
  return DIGEST_PREFIX + digestOf(text.replaceAll(JSON.stringify(spec.root).slice(1, -1), ''));
}

function escalationOf({ spec: { escalation } }: Job): Plan['policy']['escalation'] {
  const { after, stop, generator } = escalation;
  if (after === undefined && !stop && !generator) return undefined;
  return { after: after ?? DEFAULT_ESCALATE_AFTER, action: stop ? 'stop' : generator ? 'switch' : 'warn' };
}
