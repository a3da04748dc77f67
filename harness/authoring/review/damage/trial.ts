import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Job } from '../../../job/job.js';
import type { Verdict } from '../../../report/verdict.js';
import { checkId, failed, holds, type Check, type Outcome } from '../../../model/check.js';
import { isOfPlugin } from '../../../tiers/index.js';
import { applyEdits } from '../../../system/syntax.js';
import type { ScratchRun, Stage } from '../scratch-run.js';
import type { PlacedDamage } from './damage.js';

const MIN_TIMEOUT_MS = 4000;

export interface DamageResult {
  verdict: 'noticed' | 'unnoticed' | 'unclear';
  /** The checks that failed. */
  ids: string[];
}

/**
 * The checks in two stages, since a browser test takes long to fail on a page that a visit has found broken. A visit
 * waits a few times as long as the undamaged app needed.
 */
export function stagesOf({ spec, checks }: Job, passing: Verdict): Stage[] {
  const { smoke } = spec;
  if (!smoke) return [{}];
  const visits = passing.report?.validation.playwrightGate?.routes ?? [];
  const limitMs = Math.max(MIN_TIMEOUT_MS, ...visits.map(({ durationMs }) => 3 * durationMs));
  const defaults = {
    ...smoke.defaults,
    timeoutMs: Math.min(limitMs, smoke.defaults.timeoutMs),
    hydrationTimeoutMs: Math.min(limitMs, smoke.defaults.hydrationTimeoutMs),
  };
  const server = { ...smoke.server, reloads: [] };
  const usesApp = ({ id, tier }: Check): boolean => tier === 'semantic' || id.startsWith('playwright:test:');
  const visiting: Stage = { smoke: { ...smoke, server, defaults }, isChosen: (check) => !usesApp(check) };
  const using: Stage = {
    smoke: { ...smoke, server },
    isChosen: (check) => usesApp(check) || isOfPlugin(check) || (check.tier === 'routes' && Boolean(check.prepares)),
  };
  const isUsed = checks.some((check) => usesApp(check) && passing.outcomes.some(({ id }) => id === check.id));
  return isUsed ? [visiting, using] : [visiting];
}

/** The outcomes that do not hold, of the first stage that has any. */
export async function firstFailures(scratch: ScratchRun, stages: Stage[]): Promise<Outcome[]> {
  for (const stage of stages) {
    const failures = (await scratch.check(stage)).outcomes.filter((outcome) => !holds(outcome));
    if (failures.length > 0) return failures;
  }
  return [];
}

export async function tryDamage(scratch: ScratchRun, stages: Stage[], damage: PlacedDamage): Promise<DamageResult> {
  const file = path.join(scratch.workspace, damage.file);
  const original = readFileSync(file);
  const failuresWith = (text: string, part: Stage[]): Promise<Outcome[]> => {
    writeFileSync(file, applyEdits(original.toString(), [{ ...damage, text }]));
    return firstFailures(scratch, part).finally(() => writeFileSync(file, original));
  };
  const failures = await failuresWith(damage.text, stages);
  if (failures.length === 0) return { verdict: 'unnoticed', ids: [] };
  const ids = failures.filter(failed).map(({ id }) => id);
  if (ids.length === 0) return { verdict: 'unclear', ids };
  const commandIds = scratch.job.spec.commands.map(({ name }) => checkId('command', name));
  if (damage.harmless === undefined || !ids.every((id) => commandIds.includes(id))) return { verdict: 'noticed', ids };
  // A linter or a compiler may object to the edit itself.
  const harmlessFailures = await failuresWith(damage.harmless, [{ isChosen: ({ id }) => commandIds.includes(id) }]);
  const real = ids.filter((id) => !harmlessFailures.some((outcome) => outcome.id === id));
  return real.length > 0 ? { verdict: 'noticed', ids: real } : { verdict: 'unclear', ids };
}
