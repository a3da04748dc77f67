import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import type { Check, TierName } from '../model/check.js';
import { findPlaceholders } from '../spec/lint/placeholders.js';
import { badSpec, describeSource, type Problem } from '../spec/parse/problems.js';
import { hasJudge, loadRecordings } from '../spec/resources/recordings.js';
import { usesRealNetwork } from '../spec/signer.js';
import { resolveSkills, type Skill, type SkillsRepo } from '../spec/resources/skills.js';
import { sourceOfKey, testFiles, type ListedSpec, type Spec } from '../spec/spec.js';
import { loadWithTask, type Task } from '../spec/task.js';
import type { Trial } from '../spec/trials.js';
import { loadTurns } from '../spec/resources/turns.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { listVitestFiles } from '../tiers/user-tests/vitest-files.js';
import { planTiers } from '../tiers/index.js';
import { listOnce } from '../tiers/user-tests/listing-cache.js';
import { listPlaywrightFiles } from '../tiers/routes/playwright-runner.js';
import { sealTestFiles } from '../tiers/user-tests/checksums.js';
import { layoutOf } from '../tiers/user-tests/imports/classify.js';
import { scanImports } from '../tiers/user-tests/imports/scan.js';
import type { Host, Judging } from '../tiers/tier.js';
import type { Listing } from '../tiers/user-tests/index.js';
import type { AgentOverride } from './agent-override.js';
import { planFinalChecks } from './final-checks.js';
import { checksEnvironment, redactorFor } from './environments.js';
import { matrixOf, type Matrix } from './matrix.js';
import { refusedForRun } from './unsupported.js';
import { caveatsOf, narrowed } from './narrow-spec.js';

export interface JobOptions {
  maxAttempts?: number;
  agentIdleMs: number;
  agent?: AgentOverride;
  skillsRepo?: SkillsRepo;
  /** The folder in which to save the agent's turns. */
  record?: string;
  /** Check this folder as it is, with no agent. */
  validate?: { workspace: string; cleanRoom: boolean; onlySemantic?: boolean; onSave?: boolean; tiers?: TierName[] };
  judging?: Judging;
  /** With `false`, every command and preflight runs, whatever passed before. */
  cache?: boolean;
  /** Do again the increments that the project's history says were delivered. */
  fresh?: boolean;
  /** The run to go on with, or `latest`. */
  continue?: string;
  /** Approve the continued run's result, and do no more than deliver it. */
  approve?: boolean;
  policy?: {
    rollback?: boolean;
    escalateAfter?: number;
    stopOnEscalation?: boolean;
    requireProof?: boolean;
    allowTestChanges?: boolean;
  };
  task?: Task;
  trials?: number;
}

/** All that a run needs, read and checked before anything starts. */
export interface Job extends JobOptions {
  spec: ListedSpec;
  checks: Check[];
  skills: Skill[];
  /** Each assertion's id and recording. */
  recordings: [string, string][];
  maxAttempts: number;
  /** By a flag or a variable, and not by the spec. */
  maxAttemptsAsked?: number;
  /** Such a job is not run itself: each of its trials is. */
  matrix?: Matrix;
  trial?: Trial;
  /** A trial of a matrix gets no second cycle, even if two processes take it up. */
  isOneCycle?: boolean;
  /** Where a trial runs. Any other job finds its own. */
  directory?: string;
  /** Which increment this is, where there are several, and the titles of those that are done. */
  part?: { number: number; of: number; done: string[] };
  /** What the verdict leaves out, of which the user is warned. */
  caveats: string[];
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
  const loaded = loadWithTask(specPath, options.task);
  if (!loaded.spec) return { checks: [], inputs: [], paid: false, job: badSpec(loaded.problems) };
  const problems = [...loaded.problems];
  const chosen = narrowed(loaded.spec, options, problems);
  const host = { env: checksEnvironment(env, chosen), redactor: redactorFor(env, chosen), signal };
  const spec = await listUserTests(chosen, host, problems, options);
  const skills = options.validate ? [] : resolveSkills(spec, options.skillsRepo ?? {}, problems);
  const recordings = hasJudge(spec) ? [...loadRecordings(spec, problems)] : [];
  const checks = distinctChecks(planTiers(spec), spec, problems);
  if (checks.length === 0 && !(problems.length > 0 && (spec.lines.validators ?? spec.lines.tests))) {
    const remedy = 'Add "requiredFiles", "validators" or "tests": with no check, any result would pass.';
    problems.push({ file: spec.file, line: 1, message: 'The spec has no check at all.', remedy });
  }
  const matrix = matrixOf(spec, options, problems);
  if (!options.validate && !matrix) problems.push(...refusedForRun(spec));
  if (!options.validate) problems.push(...findPlaceholders(spec));
  else if (options.validate.onlySemantic) problems.push(...findPlaceholders(spec, 'contract'));
  const generators = options.validate
    ? []
    : [...(matrix?.cells ?? [spec]), spec.escalation].flatMap(({ generator }) => generator ?? []);
  for (const agent of new Set(generators)) if (agent.provider === 'replay') loadTurns(agent.turns, problems);
  checks.push(...planFinalChecks(spec, options.validate));

  const hasPaidAgent =
    generators.some(({ provider }) => provider !== 'replay') || (hasJudge(spec) && options.judging !== 'frozen');
  const paid = (hasPaidAgent || usesRealNetwork(spec)) && loaded.problems.length === 0;
  const known = { checks, inputs: [...spec.inputs, ...Object.keys(spec.seal)], paid };
  if (problems.length > 0) return { ...known, job: badSpec(problems) };
  const caveats = caveatsOf(loaded.spec, spec, options);
  const job = {
    ...options,
    spec,
    checks,
    skills,
    recordings,
    caveats,
    matrix,
    maxAttempts: options.maxAttempts ?? spec.maxAttempts,
    maxAttemptsAsked: options.maxAttempts,
  };
  return { ...known, job: occupiedRecording(job) ?? withRealWorkspace(job) };
}

function occupiedRecording({ record, continue: continued }: Job): Abort | undefined {
  if (
    !record ||
    continued ||
    !existsSync(record) ||
    (statSync(record).isDirectory() && readdirSync(record).length === 0)
  )
    return undefined;
  return new Abort('bad-spec', `${record} is not an empty folder.\nA recording overwrites nothing: name a new folder.`);
}

function withRealWorkspace(job: Job): Job | Abort {
  if (!job.validate) return job;
  const { workspace } = job.validate;
  if (existsSync(workspace) && statSync(workspace).isDirectory()) {
    return { ...job, validate: { ...job.validate, workspace: realpathSync(workspace) } };
  }
  return new Abort('bad-spec', `The workspace ${workspace} is not a folder.\nGive the folder that holds the app.`);
}

async function listUserTests(
  spec: Spec,
  host: Host,
  problems: Problem[],
  { cache = true, validate }: JobOptions,
): Promise<ListedSpec> {
  const layout = layoutOf(spec, validate?.workspace);
  const imports = scanImports(testFiles(spec), layout, problems);
  const list = (runner: 'vitest' | 'playwright', lister: typeof listVitestFiles): Promise<Listing> =>
    cache
      ? listOnce(testFiles(spec, runner), host, () => lister({ ...spec, imports }, host), layout)
      : lister({ ...spec, imports }, host);
  const [vitest, playwright] = await Promise.all([
    list('vitest', listVitestFiles),
    list('playwright', listPlaywrightFiles),
  ]);
  problems.push(...vitest.problems, ...playwright.problems);
  return {
    ...spec,
    userTests: { vitest: vitest.tests, playwright: playwright.tests },
    imports,
    seal: sealTestFiles(imports),
  };
}

function distinctChecks(stated: Check[], spec: Spec, problems: Problem[]): Check[] {
  const checks = new Map<string, Check>();
  const fallback = sourceOfKey(spec, 'validators');
  for (const check of stated) {
    const first = checks.get(check.id) ?? check;
    // A check that is hidden anywhere is hidden.
    checks.set(check.id, check.hidden ? check : first);
    if (first.description === check.description && first.ordinal === check.ordinal) continue;
    problems.push({
      ...(check.source ?? fallback),
      message: `The id "${check.id}" already belongs to a different check, at ${describeSource(first.source ?? fallback)}.`,
      remedy: 'Rename or remove one of the two.',
    });
  }
  return [...checks.values()];
}
