import path from 'node:path';
import type { Spec } from '../spec/spec.js';
import type { Increment } from '../store/plan.js';
import { isDone, type RunState } from '../store/state.js';
import { digestOf } from '../system/cache.js';
import { oneLine } from '../system/text.js';
import { planTiers } from '../tiers/index.js';
import { planFinalChecks } from './final-checks.js';
import type { Job } from './job.js';

/** A hidden assertion is a check and no part of the brief, so changing one asks for no turn. */
export function incrementsOf({ prd, contract, root }: Spec): Increment[] {
  return prd.map(({ file, text }, index) => {
    const assertions = (contract?.assertions ?? [])
      .filter(({ increment, hidden }) => increment === index + 1 && !hidden)
      .map(({ id, route, statement, howToVerify, as }) => [id, route, statement, howToVerify, ...(as ? [as] : [])]);
    return {
      file: path.relative(root, file),
      title: oneLine(text.trim().split('\n')[0]!.replace(/^#+/, ''), 72),
      // It is kept in the user's git history, so how it is made must not change.
      digest: digestOf([text.trim(), assertions]).slice(0, 16),
    };
  });
}

/** The job as one increment has it: its own brief, and the assertions of those that are done as well as its own. */
export function jobOfIncrement(job: Job, state: RunState, number: number): Job {
  const { prd, contract } = job.spec;
  if (prd.length < 2) return job;
  const increments = incrementsOf(job.spec);
  const guards = (increment: number): boolean =>
    [0, number].includes(increment) || isDone(state, increments[increment - 1]!);
  const spec = {
    ...job.spec,
    prd: prd.slice(0, number).slice(-1),
    contract: contract && { ...contract, assertions: contract.assertions.filter(({ increment }) => guards(increment)) },
  };
  const ids = new Set([...planTiers(spec), ...planFinalChecks(spec)].map(({ id }) => id));
  const done = increments.filter((_, index) => index + 1 !== number && guards(index + 1)).map(({ title }) => title);
  return { ...job, spec, checks: job.checks.filter(({ id }) => ids.has(id)), part: { number, of: prd.length, done } };
}
