import path from 'node:path';
import { checkId } from '../model/check.js';
import type { Plan } from '../store/plan.js';
import { digestOf } from '../system/cache.js';
import { isOfPlugin } from '../tiers/index.js';
import { argsOf } from './cli-args.js';
import { incrementsOf } from './increments.js';
import type { Job } from './job.js';

const DEFAULT_ESCALATE_AFTER = 2;

export function planOf(job: Job, directory: string): Plan {
  const { spec } = job;
  return {
    mode: 'run',
    specPath: spec.file,
    runDirectory: directory,
    workspace: path.join(directory, 'workspace'),
    maxAttempts: job.maxAttempts,
    checkIds: job.checks.map(({ id }) => id),
    pluginTiers: Object.fromEntries(job.checks.filter(isOfPlugin).map(({ id, tier }) => [id, tier])),
    statements: Object.fromEntries(
      (spec.contract?.assertions ?? []).map(({ id, statement }) => [checkId('semantic', id), statement]),
    ),
    checksDigest: checksDigestOf(job),
    increments: incrementsOf(spec),
    policy: { budget: spec.budget, rollback: spec.rollback, humanGate: spec.humanGate, escalation: escalationOf(job) },
    risk: spec.risk,
    definitionOfDone: spec.definitionOfDone,
    args: argsOf(job),
  };
}

/** All of the spec but what only steers the agent, so that a key added later counts as a check until it is listed. */
export function checksDigestOf({ spec, judging }: Job): string {
  const steering = { generator: 0, escalation: 0, budget: 0, maxAttempts: 0, rollback: 0, humanGate: 0, lines: 0 };
  // Stored runs have digests from before these keys and this wording.
  const repair = spec.prompts.repair.replace(/Fix (?=it; do not start|causes\. Do not)/g, 'Mend ');
  const asStored = { imports: undefined, checkDuringTurn: undefined, prompts: { ...spec.prompts, repair } };
  const matrix = { trials: 0, parallelTrials: 0, matrix: 0 };
  const checks = JSON.stringify({ ...spec, ...asStored, ...steering, ...matrix, judging });
  // The same project may lie elsewhere on another machine.
  return digestOf(checks.replaceAll(JSON.stringify(spec.root).slice(1, -1), ''));
}

function escalationOf({ spec: { escalation } }: Job): Plan['policy']['escalation'] {
  const { after, stop, generator } = escalation;
  if (after === undefined && !stop && !generator) return undefined;
  return { after: after ?? DEFAULT_ESCALATE_AFTER, action: stop ? 'stop' : generator ? 'switch' : 'warn' };
}
