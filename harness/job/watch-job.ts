import { rmSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TierName } from '../model/check.js';
import type { ListedSpec } from '../spec/spec.js';
import { isOfPlugin, planTiers } from '../tiers/index.js';
import { replayable } from '../tiers/judge/replayable.js';
import type { Job } from './job.js';
import { checksForValidation, hasPaidPlugin, specForValidation } from './narrow-spec.js';
import { ensureRunDirectory } from './run-directory.js';

const IN_THE_BROWSER: TierName[] = ['routes', 'semantic'];
/** A change to any other key may affect every tier. */
const TIERS_OF_KEY: Partial<Record<keyof ListedSpec, TierName[]>> = {
  prd: [],
  prompts: [],
  lines: [],
  inputs: [],
  static: ['static'],
  smoke: IN_THE_BROWSER,
  contract: IN_THE_BROWSER,
};

/** The tiers whose checks differ between two readings of a spec. Returns undefined if all must run. */
export function affectedTiers(before: ListedSpec, after: ListedSpec): TierName[] | undefined {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])] as (keyof ListedSpec)[];
  const changed = keys.filter((key) => !isDeepStrictEqual(before[key], after[key]));
  // Services start empty each time, and it may be a command that fills them.
  if (after.services) return undefined;
  // Nothing says which keys a plugin's tier reads.
  if (planTiers(after).some(isOfPlugin)) return undefined;
  // With no change at all, the user has asked for a rerun.
  if (changed.length === 0 || changed.some((key) => !TIERS_OF_KEY[key])) return undefined;
  return changed.flatMap((key) => TIERS_OF_KEY[key] ?? []);
}

/** For a save and for `review`: all checks that cost nothing and need no earlier state, or those of some `tiers`. */
export function freeJob(job: Job, workspace: string, tiers?: TierName[]): Job {
  const validate = { workspace, cleanRoom: false, onSave: true };
  const spec = { ...job.spec, ...specForValidation(job.spec, false) };
  const isJudged = !hasPaidPlugin(job.spec);
  const planned = new Map(planTiers(spec).map((check) => [check.id, check]));
  const replanned = job.checks.flatMap(({ id }) => planned.get(id) ?? []);
  const free = replayable(checksForValidation(replanned, validate, isJudged), spec, new Map(job.recordings));
  const checks = free.filter(({ tier }) => tiers?.includes(tier) ?? true);
  return { ...job, spec, checks, validate, judging: 'frozen', caveats: [], warnings: [], continue: undefined };
}

/** Where a save's evidence goes, in place of the last one's. The run's own log knows nothing of saves. */
export function directoryOfSave(runDirectory: string): string {
  const directory = path.join(runDirectory, 'watch');
  for (const part of ['events.jsonl', 'logs']) rmSync(path.join(directory, part), { recursive: true, force: true });
  return ensureRunDirectory(directory);
}
