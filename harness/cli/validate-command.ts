import path from 'node:path';
import { judgingOf, optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { LoopChild } from '../runner/child.js';
import { readArguments, usageError, type Arguments } from './arguments.js';
import { projectOfRecipe, specOrRecipe } from './default-spec.js';

const SHARED = { workspace: { type: 'string' }, frozen: { type: 'boolean' }, 'in-place': { type: 'boolean' } } as const;
const FLAGS = { ...SHARED, 'clean-room': { type: 'boolean' }, 'no-cache': { type: 'boolean' } } as const;
const SEMANTIC_FLAGS = { ...SHARED, rejudge: { type: 'boolean' } } as const;

type Values = Arguments<typeof FLAGS & typeof SEMANTIC_FLAGS>['values'];

export function validateCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, FLAGS, 1);
  return validate(positionals[0], values, false);
}

export function validateSemanticCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, SEMANTIC_FLAGS, 1);
  return validate(positionals[0], values, true);
}

async function validate(named: string | undefined, values: Values, onlySemantic: boolean): Promise<number> {
  const specPath = specOrRecipe(named, values.workspace);
  const workspace = values.workspace || projectOfRecipe(specPath);
  if (!workspace) throw usageError('A spec that is not a recipe needs --workspace DIR.');
  const options = optionsFromEnvironment(process.env);
  const asked: JobOptions = {
    ...options,
    judging: judgingOf(values.frozen, values.rejudge) ?? options.judging,
    cache: options.cache && !values['no-cache'],
    inPlace: values['in-place'] ?? options.inPlace,
    validate: { workspace: path.resolve(workspace), cleanRoom: values['clean-room'] ?? false, onlySemantic },
  };
  // Starting up is most of a validation that has little to do, so the two processes start side by side.
  const child = new LoopChild(process.env);
  try {
    return await (await import('./show-run.js')).showRun(specPath, asked, child);
  } finally {
    await child.close();
  }
}
