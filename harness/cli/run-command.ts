import path from 'node:path';
import { judgingOf, optionsFromEnvironment, wholeNumber } from '../loop/settings.js';
import { readArguments } from './arguments.js';
import { specOrRecipe } from './default-spec.js';
import { showRun } from './show-run.js';

const FLAGS = {
  'max-attempts': { type: 'string' },
  agent: { type: 'string' },
  record: { type: 'string' },
  frozen: { type: 'boolean' },
  rejudge: { type: 'boolean' },
  new: { type: 'boolean' },
} as const;

export function runCommand(args: string[]): Promise<number> {
  const { values, positionals } = readArguments(args, FLAGS, 1);
  const options = optionsFromEnvironment(process.env);
  return showRun(specOrRecipe(positionals[0]), {
    ...options,
    maxAttempts: wholeNumber('--max-attempts', values['max-attempts']) ?? options.maxAttempts,
    agent: { ...options.agent, agent: values.agent ?? options.agent?.agent },
    record: values.record && path.resolve(values.record),
    judging: judgingOf(values.frozen, values.rejudge) ?? options.judging,
    fresh: values.new,
  });
}
