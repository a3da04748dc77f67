import path from 'node:path';
import { judgingOf, optionsFromEnvironment, wholeNumber } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { readMatrix } from '../job/matrix-directory.js';
import { taskSpecPath, type Task } from '../spec/task.js';
import { findRun, openRun, runAt } from '../store/find-run.js';
import { argsAfterMove } from '../store/moved-project.js';
import { readArguments, usageError, type Arguments } from './arguments.js';
import { projectOfRecipe, specOrRecipe } from './default-spec.js';

const FLAGS = {
  'max-attempts': { type: 'string' },
  trials: { type: 'string' },
  agent: { type: 'string' },
  record: { type: 'string' },
  frozen: { type: 'boolean' },
  rejudge: { type: 'boolean' },
  'no-cache': { type: 'boolean' },
  new: { type: 'boolean' },
  continue: { type: 'string' },
  workspace: { type: 'string' },
  rollback: { type: 'boolean' },
  'escalate-after': { type: 'string' },
  'stop-on-escalation': { type: 'boolean' },
  'require-proof': { type: 'boolean' },
  'allow-test-changes': { type: 'boolean' },
  task: { type: 'string' },
  'run-cmd': { type: 'string' },
  'verify-cmd': { type: 'string', multiple: true },
  'verify-plan': { type: 'string' },
} as const;

type Parsed = Arguments<typeof FLAGS>;

/** Parses the arguments of `harness run`. */
export function requestOf(args: string[]): { specPath: string; options: JobOptions } {
  const fromEnv = optionsFromEnvironment(process.env);
  const given = readArguments(args, FLAGS, 1);
  const { workspace } = given.values;
  if (given.values.continue === '') throw usageError('--continue needs a run, or "latest".');
  const isRunsWorkspace = workspace !== undefined && runAt(workspace) !== undefined;
  if (isRunsWorkspace && given.values.continue) throw usageError('Name the run once: by --continue or by --workspace.');
  const continued = isRunsWorkspace ? workspace : (given.values.continue ?? fromEnv.continue);
  if (continued && given.values.new) throw usageError('--new cannot go with a run to continue.');
  if (isRunsWorkspace) delete given.values.workspace;

  const isBare = continued && given.positionals.length === 0 && given.values.task === undefined;
  const directory = isBare ? findRun(continued) : undefined;
  const stored = directory && storedArgs(directory);
  const { values, positionals } = stored ? over(readArguments(stored, FLAGS, 1), given) : given;
  const options: JobOptions = {
    ...fromEnv,
    continue: directory ?? continued,
    cache: fromEnv.cache && !values['no-cache'],
    fresh: values.new,
    trials: wholeNumber('--trials', values.trials) ?? fromEnv.trials,
    maxAttempts: wholeNumber('--max-attempts', values['max-attempts']) ?? fromEnv.maxAttempts,
    agent: { ...fromEnv.agent, agent: values.agent ?? fromEnv.agent?.agent, command: values['run-cmd'] },
    record: values.record && path.resolve(values.record),
    judging: judgingOf(values.frozen, values.rejudge) ?? fromEnv.judging,
    policy: {
      rollback: values.rollback,
      escalateAfter: wholeNumber('--escalate-after', values['escalate-after']),
      stopOnEscalation: values['stop-on-escalation'],
      requireProof: values['require-proof'],
      allowTestChanges: values['allow-test-changes'],
    },
    task: taskOf(values),
  };
  if (values.agent && values['run-cmd']) throw usageError('--agent and --run-cmd both name the agent. Choose one.');
  return { specPath: specPathOf(positionals[0], values), options };
}

function storedArgs(directory: string): string[] {
  const matrix = readMatrix(directory);
  if (matrix) return matrix.args;
  const { args, runDirectory } = openRun(directory).state.plan;
  return argsAfterMove(args, runDirectory, directory);
}

/** With no spec named, a run continues with its stored arguments, overridden by those given now. */
function over(stored: Parsed, given: Parsed): Parsed {
  const { agent, 'run-cmd': command, frozen, rejudge } = given.values;
  const replaced = {
    ...((agent ?? command) && { agent: undefined, 'run-cmd': undefined }),
    ...((frozen ?? rejudge) && { frozen: undefined, rejudge: undefined }),
  };
  return { positionals: stored.positionals, values: { ...stored.values, ...replaced, ...given.values } };
}

function taskOf(values: Parsed['values']): Task {
  const { task: brief, 'verify-cmd': commands = [], 'verify-plan': plan } = values;
  const blank = Object.entries(values).find(([, value]) => [value].flat().some((text) => String(text).trim() === ''));
  if (blank) throw usageError(`--${blank[0]} is empty.`);
  return { brief, commands, plan: plan && path.resolve(plan) };
}

function specPathOf(named: string | undefined, { task, workspace, ...values }: Parsed['values']): string {
  if (task !== undefined) {
    if (named) throw usageError('--task replaces a spec, so it cannot go with one.');
    if (!values['verify-cmd'] && !values['verify-plan'])
      throw usageError('--task needs --verify-cmd or --verify-plan: with no check, any result would pass.');
    if (!values.agent && !values['run-cmd'] && !process.env.HARNESS_AGENT)
      throw usageError('--task needs an agent: give --agent or --run-cmd.');
    return taskSpecPath(workspace ?? '.');
  }
  const specPath = specOrRecipe(named, workspace);
  if (workspace !== undefined && path.resolve(workspace) !== projectOfRecipe(specPath))
    throw usageError(`${workspace} is neither a run's workspace nor the project of this recipe.`);
  return specPath;
}
