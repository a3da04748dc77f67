import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import type { Check } from '../model/check.js';
import { findPlaceholders } from '../spec/lint/placeholders.js';
import { findUnsetVariables } from '../spec/lint/references.js';
import { badSpec, describeSource, describeWarnings, type Problem } from '../spec/parse/problems.js';
import { uncoveredSentences } from '../spec/quotes.js';
import { hasJudge, loadRecordings, otherRecordedSpecs } from '../spec/resources/recordings.js';
import { resolveSkills } from '../spec/resources/skills.js';
import { loadTurns } from '../spec/resources/turns.js';
import type { AgentConfig } from '../spec/schemas/agent.js';
import { sourceOfKey, type Spec } from '../spec/spec.js';
import { loadWithTask } from '../spec/task.js';
import { Abort } from '../system/abort.js';
import type { Environment } from '../system/environment.js';
import { planTiers } from '../tiers/index.js';
import { withJourneys } from './added-assertions.js';
import { checksForBranch, specForBranch } from './branch-job.js';
import { changedChecks } from './changed-checks.js';
import { checksEnvironment, redactorFor } from './environments.js';
import { CLEAN_ROOM_CHECK, planFinalChecks } from './final-checks.js';
import { completeSpec } from './found-spec.js';
import type { Job, JobOptions, ValidateOptions } from './job.js';
import { listUserTests } from './list-user-tests.js';
import { matrixOf } from './matrix.js';
import {
  caveatsOf,
  checksForValidation,
  hasPaidPlugin,
  isJudgedUnder,
  specForRun,
  specForValidation,
} from './narrow-spec.js';
import { refusedForRun } from './unsupported.js';

export interface Preparation {
  /** Every check that could be planned, even if there are problems. */
  checks: Check[];
  plugins?: string[];
  isValidation?: boolean;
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
  const { validate, branch } = options;
  const isJudged =
    hasJudge(loaded.spec) &&
    (!validate || isJudgedUnder(validate, options.judging)) &&
    !(branch && hasPaidPlugin(loaded.spec));
  const problems = [...loaded.problems, ...(isJudged ? loaded.judgeProblems : [])];
  const {
    spec: chosen,
    found,
    missing,
  } = await completeSpec(specFor(loaded.spec, options, isJudged), options, env, problems);
  const isWellFormed = problems.length === 0;
  const host = { env: checksEnvironment(env, chosen), redactor: redactorFor(env, chosen), signal };
  const spec = await listUserTests(chosen, host, problems, options);
  if (!options.approve) problems.push(...findUnsetVariables(spec, host.env));
  const recordings = isJudged ? [...loadRecordings(spec, problems)] : [];
  problems.push(...findUnknownIds(spec, options));
  const planned = distinctChecks(planTiers(spec), spec, problems);
  const ofBranch = branch && checksForBranch(planned, spec, new Map(recordings));
  const checks = validate ? checksForValidation(planned, validate, isJudged) : (ofBranch?.checks ?? planned);
  if (
    checks.every(({ id }) => id.startsWith('service:')) &&
    !(problems.length > 0 && (spec.lines.validators ?? spec.lines.tests))
  ) {
    const remedy = 'Add "requiredFiles", "validators" or "tests": with no check, any result would pass.';
    problems.push({ file: spec.file, line: 1, message: 'The spec has no check at all.', remedy });
  }
  const changedByBranch = branch && (await changedChecks(spec, branch, env));
  const needsApproval = Boolean(changedByBranch?.length) && !options.policy?.allowTestChanges;
  const { generators, finalChecks, caveats, ...own } = validate
    ? prepareValidation(loaded.spec, validate, problems)
    : branch
      ? { skills: [], generators: [], finalChecks: planFinalChecks(spec, needsApproval), caveats: [] }
      : prepareRun(spec, options, problems);
  checks.push(...finalChecks);

  const hasPaidAgent =
    generators.some(({ provider }) => provider !== 'replay') ||
    ((isJudged || (spec.planner !== undefined && !validate)) && options.judging !== 'frozen');
  const paid = (hasPaidAgent || hasPaidPlugin(spec)) && isWellFormed;
  const uncovered = isJudged ? uncoveredSentences(spec) : [];
  const stated = {
    ...options,
    ...own,
    spec,
    checks,
    recordings,
    changedChecks: changedByBranch,
    found,
    notChecked: [
      ...missing,
      ...(ofBranch?.notChecked ?? []),
      ...otherRecordedSpecs(spec).map(
        (name) => `The contract of the spec "${name}" was not replayed: name that spec to check it.`,
      ),
      ...uncovered.map(({ text }) => `No assertion covers: ${text}`),
    ],
    caveats: [...caveatsOf(loaded.spec, spec, isJudged), ...caveats],
    warnings: describeWarnings([...loaded.warnings, ...loaded.judgeProblems]),
    maxAttempts: options.maxAttempts ?? spec.maxAttempts,
    maxAttemptsAsked: options.maxAttempts,
  };
  const job = !validate || isJudgedUnder(validate, options.judging) ? withJourneys(stated, problems) : stated;
  const known = {
    checks: job.checks,
    plugins: spec.plugins,
    isValidation: validate !== undefined,
    inputs: [...spec.inputs, ...Object.keys(spec.seal)],
    paid,
  };
  if (problems.length > 0) return { ...known, job: badSpec(problems) };
  return { ...known, job: validate ? withRealWorkspace(job, validate) : (occupiedRecording(job) ?? job) };
}

function specFor(spec: Spec, options: JobOptions, isJudged: boolean): Spec {
  if (options.validate) return specForValidation(spec, isJudged);
  const forRun = specForRun(spec, options);
  return options.branch ? specForBranch(specForValidation(forRun, isJudged), options.branch, options.planner) : forRun;
}

/** What differs between the job of a run and that of a validation. */
interface JobPart extends Pick<Job, 'skills' | 'matrix' | 'caveats'> {
  generators: AgentConfig[];
  finalChecks: Check[];
}

function prepareRun(spec: Spec, options: JobOptions, problems: Problem[]): JobPart {
  const skills = resolveSkills(spec, options.skillsRepo ?? {}, problems);
  const matrix = matrixOf(spec, options, problems);
  problems.push(...(matrix ? [] : refusedForRun(spec)), ...findPlaceholders(spec));
  const generators = [...(matrix?.cells ?? [spec]), spec.escalation].flatMap(({ generator }) => generator ?? []);
  for (const agent of new Set(generators)) if (agent.provider === 'replay') loadTurns(agent.turns, problems);
  const isAgentFree = spec.sandbox && generators.some(({ provider, sandbox }) => provider !== 'replay' && !sandbox);
  const caveats = isAgentFree
    ? ['"sandbox" contains the code, and not the agent. Give "generator" a "sandbox" too.']
    : [];
  return { skills, matrix, generators, finalChecks: planFinalChecks(spec), caveats };
}

function prepareValidation(spec: Spec, { onlySemantic, cleanRoom }: ValidateOptions, problems: Problem[]): JobPart {
  if (onlySemantic) problems.push(...findPlaceholders(spec, 'contract'));
  if (onlySemantic && !hasJudge(spec)) {
    const remedy = 'Give it a "contract" and an enabled "validator".';
    problems.push({ ...sourceOfKey(spec, 'validator'), message: 'The spec has no Tier 3.', remedy });
  }
  const caveats = (['protectedPaths', 'allowedPaths', 'review'] as const)
    .filter((key) => !onlySemantic && spec[key].length > 0)
    .map((key) => `"${key}" is not checked: there is no earlier state to compare with.`);
  return { skills: [], generators: [], finalChecks: cleanRoom ? [CLEAN_ROOM_CHECK] : [], caveats };
}

function occupiedRecording({ record, continue: continued }: Job): Abort | undefined {
  if (!record || continued || !existsSync(record)) return undefined;
  if (statSync(record).isDirectory() && readdirSync(record).length === 0) return undefined;
  return new Abort('bad-spec', `${record} is not an empty folder.\nA recording overwrites nothing: name a new folder.`);
}

function withRealWorkspace(job: Job, { workspace, ...rest }: ValidateOptions): Job | Abort {
  if (existsSync(`${workspace}/`)) return { ...job, validate: { ...rest, workspace: realpathSync(workspace) } };
  return new Abort('bad-spec', `The workspace ${workspace} is not a folder.\nGive the folder that holds the app.`);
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

function findUnknownIds({ contract, file }: Spec, { judging }: JobOptions): Problem[] {
  const ids = contract?.assertions.map(({ id }) => id) ?? [];
  const unknown = typeof judging === 'object' ? judging.rejudge.filter((id) => !ids.includes(id)) : [];
  const remedy = `Give "rejudge" some of: ${ids.join(', ')}.`;
  return unknown.map((id) => ({
    file: contract?.file ?? file,
    line: 1,
    message: `There is no assertion "${id}".`,
    remedy,
  }));
}
