import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { judgingOf, optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { LoopChild } from '../runner/child.js';
import { residentRecord } from '../runner/resident/record.js';
import { taskSpecPath } from '../spec/task.js';
import { usageError } from '../system/abort.js';
import type { Flags, validate as command, validateSemantic } from './commands.js';
import { projectOfRecipe, RECIPE, specOrRecipe, withSpecAfterRejudge } from './default-spec.js';

type AnyFlags = Partial<Flags<typeof command> & Flags<typeof validateSemantic>>;

export function validateCommand(spec: string | undefined, flags: AnyFlags): Promise<number> {
  return validate(spec, flags, false);
}

export function validateSemanticCommand(spec: string | undefined, flags: AnyFlags): Promise<number> {
  const given = withSpecAfterRejudge(spec, flags);
  return validate(given.spec, given.flags, true);
}

async function validate(named: string | undefined, flags: AnyFlags, onlySemantic: boolean): Promise<number> {
  const project = path.resolve(flags.workspace ?? '.');
  const hasNoSpec =
    named === undefined && (flags.base ?? flags.url) !== undefined && !existsSync(path.join(project, RECIPE));
  const specPath = hasNoSpec ? taskSpecPath(project) : specOrRecipe(named, flags.workspace);
  const options = optionsFromEnvironment(process.env);
  const asked: JobOptions = {
    ...options,
    cache: options.cache && flags.cache !== false,
    url: httpAddress(flags.url),
    task: hasNoSpec ? { brief: '', commands: [] } : undefined,
    ...(flags.base === undefined
      ? folderOptions(specPath, flags, options, onlySemantic)
      : await branchOptions(specPath, flags.base, flags)),
  };
  // Starting up is most of a validation that has little to do, so the two processes start side by side.
  const child = asked.validate && hasResident(asked.validate.workspace) ? undefined : new LoopChild(process.env);
  try {
    return await (await import('./show-run.js')).showRun(specPath, asked, child);
  } finally {
    await child?.close();
  }
}

function hasResident(workspace: string): boolean {
  return existsSync(workspace) && residentRecord(realpathSync(workspace), process.env).read() !== undefined;
}

function folderOptions(
  specPath: string,
  flags: AnyFlags,
  options: JobOptions,
  onlySemantic: boolean,
): Partial<JobOptions> {
  if (flags.ref ?? flags.allowTestChanges ?? flags.requireProof ?? flags.agent ?? flags.task)
    throw usageError('--ref, --agent, --task, --allow-test-changes and --require-proof need --base.');
  const workspace = flags.workspace || projectOfRecipe(specPath);
  if (!workspace) throw usageError('A spec that is not a recipe needs --workspace DIR.');
  return {
    judging: judgingOf(flags.frozen, flags.rejudge) ?? options.judging,
    inPlace: flags.inPlace ?? options.inPlace,
    validate: { workspace: path.resolve(workspace), cleanRoom: flags.cleanRoom ?? false, onlySemantic },
  };
}

/** A run with no turn. */
async function branchOptions(specPath: string, base: string, flags: AnyFlags): Promise<Partial<JobOptions>> {
  const { ref, inPlace, workspace, allowTestChanges, requireProof, agent, task } = flags;
  const root = path.dirname(path.dirname(path.resolve(specPath)));
  if (inPlace) throw usageError('--base checks exports of two trees, so it cannot go with --in-place.');
  if (workspace !== undefined && path.resolve(workspace) !== root)
    throw usageError(`--base checks the spec's own project, ${root}.`);
  const branch = await (await import('../workspace/branch.js')).readBranch(root, base, ref, process.env);
  return {
    branch: { ...branch, messages: task ?? branch.messages },
    planner: agent,
    judging: agent ? 'replay' : 'frozen',
    maxAttempts: 0,
    continue: undefined,
    policy: { allowTestChanges, requireProof },
  };
}

function httpAddress(url: string | undefined): string | undefined {
  if (url === undefined || (URL.canParse(url) && /^https?:/.test(url))) return url;
  throw usageError(`--url needs an address such as http://localhost:3000, not "${url}".`);
}
