import { rmSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { TierName } from '../model/check.js';
import { isCurrent } from '../spec/resources/recordings.js';
import { usesRealNetwork } from '../spec/signer.js';
import type { ListedSpec } from '../spec/spec.js';
import { planTiers } from '../tiers/index.js';
import type { Job } from './job.js';
import { specForValidation } from './narrow-spec.js';
import { ensureRunDirectory } from './run-directory.js';

const IN_THE_BROWSER: TierName[] = ['routes', 'semantic', 'chain'];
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
  // With no change at all, the user has asked for a rerun.
  if (changed.length === 0 || changed.some((key) => !TIERS_OF_KEY[key])) return undefined;
  return changed.flatMap((key) => TIERS_OF_KEY[key] ?? []);
}

/** The part of a job that a save in watch mode checks: all that costs nothing, and needs no earlier state. */
export function jobOnSave(job: Job, workspace: string, tiers: TierName[] | undefined): Job {
  const validate = { workspace, cleanRoom: false, onSave: true, tiers };
  const recordings = new Map(job.recordings);
  const { contract } = job.spec;
  const assertions = (contract?.assertions ?? []).filter((each) => isCurrent(recordings.get(each.id), each));
  const judging = assertions.length > 0 && !usesRealNetwork(job.spec) ? 'frozen' : undefined;
  const recorded = { ...job.spec, contract: contract && { ...contract, assertions } };
  const spec = { ...recorded, ...specForValidation(recorded, validate, judging) };
  const ids = new Set(planTiers(spec).map(({ id }) => id));
  const checks = job.checks.filter(({ id, tier }) => ids.has(id) && (tiers?.includes(tier) ?? true));
  return { ...job, spec, checks, validate, judging, caveats: [], warnings: [], continue: undefined };
}

/** Where a save's evidence goes, in place of the last one's. The run's own log knows nothing of saves. */
export function directoryOfSave(runDirectory: string): string {
  const directory = path.join(runDirectory, 'watch');
  for (const part of ['events.jsonl', 'logs']) rmSync(path.join(directory, part), { recursive: true, force: true });
  return ensureRunDirectory(directory);
}
