import path from 'node:path';
import { judgingOf, optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { LoopChild } from '../runner/child.js';
import { readArguments, usageError } from './arguments.js';
import { projectOfRecipe, specOrRecipe } from './default-spec.js';

const SHARED = { workspace: { type: 'string' }, frozen: { type: 'boolean' } } as const;

interface Values {
  workspace?: string;
  frozen?: boolean;
  rejudge?: boolean;
  'clean-room'?: boolean;
  'no-cache'?: boolean;
}

export function validateCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(
    args,
    { ...SHARED, 'clean-room': { type: 'boolean' }, 'no-cache': { type: 'boolean' } },
    1,
  );
  return validate(positionals[0], values, false);
}

export function validateSemanticCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, { ...SHARED, rejudge: { type: 'boolean' } }, 1);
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
