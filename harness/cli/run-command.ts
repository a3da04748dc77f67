import path from 'node:path';
import { Command } from '@commander-js/extra-typings';
import { judgingOf, optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { readMatrix } from '../job/matrix-directory.js';
import { taskSpecPath } from '../spec/task.js';
import { EXIT_CODES } from '../store/events.js';
import { findRun, openRun, runAt } from '../store/find-run.js';
import { argsAfterMove } from '../store/moved-project.js';
import { usageError } from '../system/abort.js';
import { run, type Flags } from './commands.js';
import { userAgrees } from './confirm.js';
import { projectOfRecipe, specOrRecipe, withSpecAfterRejudge } from './default-spec.js';
import { showRun } from './show-run.js';

const BRIEF_FILE = /\.(md|markdown|txt)$/i;

type RunFlags = Partial<Flags<typeof run>>;

interface Request {
  spec?: string;
  flags: RunFlags;
}

export function runCommand(spec: string | undefined, flags: RunFlags): Promise<number> {
  if (flags.plan ?? BRIEF_FILE.test(spec ?? '')) return planAndRun(spec, flags);
  if (flags.planner) throw usageError('--planner needs a brief, or --task with --plan.');
  const request = withStored(withSpecAfterRejudge(spec, flags));
  const options = optionsOf(request.flags);
  return showRun(specPathOf(request), options);
}

async function planAndRun(brief: string | undefined, flags: RunFlags): Promise<number> {
  refuseBlanks(flags);
  if (flags.continue ?? flags.workspace)
    throw usageError('A brief is planned in this folder, for a new run. Continue one with --continue alone.');
  const options = optionsOf({ ...flags, task: undefined });
  const { specPath, planning } = await (await import('./plan-command.js')).ensurePlan(brief, flags);
  if (process.stdin.isTTY && !flags.yes && !(await userAgrees('\nYou can edit the plan first. Build it?'))) {
    console.log(`Nothing was built. The plan is kept: harness run ${specPath}`);
    return EXIT_CODES.cancelled;
  }
  return showRun(specPath, { ...options, planning });
}

export function approveCommand(reference: string): Promise<number> {
  const request = withStored({ flags: { continue: openRun(reference).directory } });
  return showRun(specPathOf(request), { ...optionsOf(request.flags), approve: true });
}

/** With no spec named, a run continues with its stored arguments, overridden by those given now. */
function withStored({ spec, flags }: Request): Request {
  refuseBlanks(flags);
  const given = withRunToContinue(flags);
  if (!given.continue || spec !== undefined || given.task !== undefined) return { spec, flags: given };
  const directory = findRun(given.continue);
  const stored = parse(storedArgs(directory));
  const replaced = {
    ...((given.agent ?? given.runCmd) && { agent: undefined, runCmd: undefined }),
    ...((given.frozen ?? given.rejudge) && { frozen: undefined, rejudge: undefined }),
  };
  return { spec: stored.spec, flags: { ...stored.flags, ...replaced, ...given, continue: directory } };
}

function refuseBlanks(flags: Record<string, unknown>): void {
  if (flags.continue === '') throw usageError('--continue needs a run, or "latest".');
  const isBlank = (value: unknown): boolean => [value].flat().some((text) => String(text).trim() === '');
  const blank = run.options.find((option) => isBlank(flags[option.attributeName()]));
  if (blank) throw usageError(`${blank.long} is empty.`);
}

/** A run is named by --continue, by its workspace, or by a variable. */
function withRunToContinue(flags: RunFlags): RunFlags {
  const { workspace, ...others } = flags;
  const isRunsWorkspace = workspace !== undefined && runAt(workspace) !== undefined;
  if (isRunsWorkspace && flags.continue) throw usageError('Name the run once: by --continue or by --workspace.');
  const continued = isRunsWorkspace ? workspace : (flags.continue ?? optionsFromEnvironment(process.env).continue);
  if (continued && flags.new) throw usageError('--new cannot go with a run to continue.');
  return { ...(isRunsWorkspace ? others : flags), continue: continued };
}

function optionsOf(flags: RunFlags): JobOptions {
  const { agent, runCmd, rollback, escalateAfter, stopOnEscalation, requireProof, allowTestChanges } = flags;
  if (agent && runCmd) throw usageError('--agent and --run-cmd both name the agent. Choose one.');
  const fromEnv = optionsFromEnvironment(process.env);
  return {
    ...fromEnv,
    continue: flags.continue,
    cache: fromEnv.cache && flags.cache !== false,
    fresh: flags.new,
    trials: flags.trials ?? fromEnv.trials,
    maxAttempts: flags.maxAttempts ?? fromEnv.maxAttempts,
    agent: { ...fromEnv.agent, agent: agent ?? fromEnv.agent?.agent, command: runCmd },
    record: flags.record && path.resolve(flags.record),
    judging: judgingOf(flags.frozen, flags.rejudge) ?? fromEnv.judging,
    policy: { rollback, escalateAfter, stopOnEscalation, requireProof, allowTestChanges },
    task: {
      brief: flags.task,
      commands: flags.verifyCmd ?? [],
      plan: flags.verifyPlan && path.resolve(flags.verifyPlan),
    },
  };
}

function storedArgs(directory: string): string[] {
  const matrix = readMatrix(directory);
  if (matrix) return matrix.args;
  const { args, runDirectory } = openRun(directory).state.plan;
  return argsAfterMove(args, runDirectory, directory);
}

function parse(args: string[]): Request {
  const parser = new Command();
  for (const option of run.options) parser.addOption(option);
  const [spec] = parser.parseOptions(args).operands;
  return { spec, flags: parser.opts() };
}

function specPathOf({ spec: named, flags }: Request): string {
  const { task, workspace } = flags;
  if (task !== undefined) {
    if (named) throw usageError('--task replaces a spec, so it cannot go with one.');
    if (!flags.agent && !flags.runCmd && !process.env.HARNESS_AGENT)
      throw usageError('--task needs an agent: give --agent or --run-cmd.');
    return taskSpecPath(workspace ?? '.');
  }
  const specPath = specOrRecipe(named, workspace);
  if (workspace !== undefined && path.resolve(workspace) !== projectOfRecipe(specPath))
    throw usageError(`${workspace} is neither a run's workspace nor the project of this recipe.`);
  return specPath;
}
