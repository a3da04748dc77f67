import { existsSync, realpathSync, statSync } from 'node:fs';
import { CLEAN_ROOM_ID, type Check } from '../spec/check.js';
import { loadSpec } from '../spec/load.js';
import { badSpec, describeSource, type Problem } from '../spec/problems.js';
import { sourceOfKey, type ListedSpec, type Spec } from '../spec/spec.js';
import { loadTurns } from '../spec/turns.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { listVitestFiles } from '../tiers/commands/vitest-files.js';
import { planTiers } from '../tiers/index.js';
import { listPlaywrightFiles } from '../tiers/routes/playwright-runner.js';
import type { Host } from '../tiers/tier.js';
import { checksEnvironment, redactorFor } from './environments.js';
import { refusedForRun } from './refusals.js';

export interface JobOptions {
  maxAttempts?: number;
  agentIdleMs: number;
  /** Check this folder as it is, with no agent. */
  validate?: { workspace: string; cleanRoom: boolean };
}

/** All that a run needs, read and checked before anything starts. */
export interface Job extends JobOptions {
  spec: ListedSpec;
  checks: Check[];
  maxAttempts: number;
}

export interface Preparation {
  /** Every check that could be planned, even if there are problems. */
  checks: Check[];
  /** The files to watch. */
  inputs: string[];
  /** Whether starting it may cost money. */
  paid: boolean;
  job: Job | Abort;
}

export async function prepareJob(
  specPath: string,
  options: JobOptions,
  env: Environment,
  signal: AbortSignal,
): Promise<Preparation> {
  const loaded = loadSpec(specPath);
  if (!loaded.spec) return { checks: [], inputs: [], paid: false, job: badSpec(loaded.problems) };
  const problems = [...loaded.problems];
  const host = { env: checksEnvironment(env, loaded.spec), redactor: redactorFor(env, loaded.spec), signal };
  const spec = await listUserTests(loaded.spec, host, problems);
  const checks = distinctChecks(planTiers(spec), spec, problems);
  if (checks.length === 0 && !(problems.length > 0 && (spec.lines.validators ?? spec.lines.tests))) {
    const remedy = 'Add "requiredFiles", "validators" or "tests": with no check, any result would pass.';
    problems.push({ file: spec.file, line: 1, message: 'The spec has no check at all.', remedy });
  }
  if (!options.validate) problems.push(...refusedForRun(spec));
  if (!options.validate && spec.generator.provider === 'replay') loadTurns(spec.generator.turns, problems);
  if (options.validate?.cleanRoom ?? true) {
    const description = 'All of the above also holds in a fresh checkout of the files that git does not ignore.';
    checks.push({ id: CLEAN_ROOM_ID, tier: 'clean-room', description });
  }

  const paid = !options.validate && spec.generator.provider !== 'replay' && loaded.problems.length === 0;
  const known = { checks, inputs: spec.inputs, paid };
  if (problems.length > 0) return { ...known, job: badSpec(problems) };
  const job = { ...options, spec, checks, maxAttempts: options.maxAttempts ?? spec.maxAttempts };
  return { ...known, job: withRealWorkspace(job) };
}

function withRealWorkspace(job: Job): Job | Abort {
  if (!job.validate) return job;
  const { workspace } = job.validate;
  if (existsSync(workspace) && statSync(workspace).isDirectory()) {
    return { ...job, validate: { ...job.validate, workspace: realpathSync(workspace) } };
  }
  return new Abort('bad-spec', `The workspace ${workspace} is not a folder.\nGive the folder that holds the app.`);
}

async function listUserTests(spec: Spec, host: Host, problems: Problem[]): Promise<ListedSpec> {
  const [vitest, playwright] = await Promise.all([listVitestFiles(spec, host), listPlaywrightFiles(spec, host)]);
  problems.push(...vitest.problems, ...playwright.problems);
  return { ...spec, userTests: { vitest: vitest.tests, playwright: playwright.tests } };
}

function distinctChecks(stated: Check[], spec: Spec, problems: Problem[]): Check[] {
  const checks = new Map<string, Check>();
  const fallback = sourceOfKey(spec, 'validators');
  for (const check of stated) {
    const first = checks.get(check.id) ?? check;
    checks.set(check.id, first);
    if (first.description === check.description) continue;
    problems.push({
      ...(check.source ?? fallback),
      message: `The id "${check.id}" already belongs to a different check, at ${describeSource(first.source ?? fallback)}.`,
      remedy: 'Rename or remove one of the two.',
    });
  }
  return [...checks.values()];
}
