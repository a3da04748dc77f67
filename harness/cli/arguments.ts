import path from 'node:path';
import { parseArgs } from 'node:util';
import type { JobOptions } from '../loop/job.js';
import { optionsFromEnvironment, wholeNumber } from '../loop/settings.js';
import { Abort, messageOf } from '../system/abort.js';
import type { Environment } from '../system/environment.js';

export const USAGE = `Usage:
  harness run SPEC [--max-attempts N]
      Seed a workspace, let the agent build, check the result, and repair until it passes.
  harness validate SPEC --workspace DIR [--clean-room]
      Run Tiers 0-2 on a folder as it is, with no agent. --clean-room also checks a fresh export of it.
  harness --help | --version

Exit status:
  0 passed   1 checks failed   2 bad spec or usage   3 infrastructure abort   4 needs a person`;

const FLAGS = {
  'max-attempts': { type: 'string' },
  workspace: { type: 'string' },
  'clean-room': { type: 'boolean' },
  continue: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const FLAGS_OF_COMMAND: Record<string, string[]> = { run: ['max-attempts'], validate: ['workspace', 'clean-room'] };

export type Command = { name: 'help' } | { name: 'version' } | { name: 'spec'; specPath: string; options: JobOptions };

function usageError(message: string): Abort {
  return new Abort('bad-spec', `${message}\n\n${USAGE}`);
}

function parseFlags(args: string[]): ReturnType<typeof parseArgs<{ options: typeof FLAGS; allowPositionals: true }>> {
  try {
    return parseArgs({ args, options: FLAGS, allowPositionals: true });
  } catch (error) {
    throw usageError(`${messageOf(error).split('. ')[0]}.`);
  }
}

export function parseCommand(argv: string[], env: Environment): Command {
  const { values, positionals } = parseFlags(argv);
  const [name, specPath, extra] = positionals;
  if (values.help || name === 'help') return { name: 'help' };
  if (values.version) return { name: 'version' };
  if (name === undefined) throw usageError('Give a command.');
  if (!Object.hasOwn(FLAGS_OF_COMMAND, name)) throw usageError(`This version has no command "${name}".`);
  if (specPath === undefined) throw usageError(`"${name}" needs the path of a spec.`);
  if (extra !== undefined) throw usageError(`Unexpected argument "${extra}".`);
  const foreign = Object.keys(values).find((flag) => !FLAGS_OF_COMMAND[name]?.includes(flag));
  if (foreign) throw usageError(`"${name}" does not take --${foreign} in this version.`);

  const options = optionsFromEnvironment(env);
  options.maxAttempts = wholeNumber('--max-attempts', values['max-attempts']) ?? options.maxAttempts;
  if (name === 'validate') {
    if (!values.workspace) throw usageError('"validate" needs --workspace DIR.');
    options.validate = { workspace: path.resolve(values.workspace), cleanRoom: values['clean-room'] ?? false };
  }
  return { name: 'spec', specPath, options };
}
