import path from 'node:path';
import { judgingOf, optionsFromEnvironment } from '../job/env-options.js';
import type { JobOptions } from '../job/job.js';
import { LoopChild } from '../runner/child.js';
import { usageError } from '../system/abort.js';
import type { Flags, validate as command, validateSemantic } from './commands.js';
import { projectOfRecipe, specOrRecipe } from './default-spec.js';

type AnyFlags = Partial<Flags<typeof command> & Flags<typeof validateSemantic>>;

export function validateCommand(spec: string | undefined, flags: AnyFlags): Promise<number> {
  return validate(spec, flags, false);
}

export function validateSemanticCommand(spec: string | undefined, flags: AnyFlags): Promise<number> {
  return validate(spec, flags, true);
}

async function validate(named: string | undefined, flags: AnyFlags, onlySemantic: boolean): Promise<number> {
  const specPath = specOrRecipe(named, flags.workspace);
  const workspace = flags.workspace || projectOfRecipe(specPath);
  if (!workspace) throw usageError('A spec that is not a recipe needs --workspace DIR.');
  const options = optionsFromEnvironment(process.env);
  const asked: JobOptions = {
    ...options,
    judging: judgingOf(flags.frozen, flags.rejudge) ?? options.judging,
    cache: options.cache && flags.cache !== false,
    inPlace: flags.inPlace ?? options.inPlace,
    validate: { workspace: path.resolve(workspace), cleanRoom: flags.cleanRoom ?? false, onlySemantic },
  };
  // Starting up is most of a validation that has little to do, so the two processes start side by side.
  const child = new LoopChild(process.env);
  try {
    return await (await import('./show-run.js')).showRun(specPath, asked, child);
  } finally {
    await child.close();
  }
}
