#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Abort, messageOf } from '../system/abort.js';
import { withFileLimit } from '../system/file-limit.js';
import { usageError } from './arguments.js';
import { USAGE } from './usage.js';

/** Takes the arguments after its name, and returns the exit status. */
type Command = (args: string[]) => Promise<number> | number;

/** As in `EXIT_CODES`, whose module cannot be loaded where that is what failed. */
const INFRASTRUCTURE_EXIT_CODE = 3;

/** Each is loaded only when it is called. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  agent: async () => (await import('./agent-command.js')).agentCommand,
  approve: async () => (await import('./approve-command.js')).approveCommand,
  clean: async () => (await import('./clean-command.js')).cleanCommand,
  doctor: async () => (await import('./doctor-command.js')).doctorCommand,
  extend: async () => (await import('./run-command.js')).runCommand,
  hook: async () => (await import('./hook-command.js')).hookCommand,
  init: async () => (await import('./init-command.js')).initCommand,
  promote: async () => (await import('./promote-command.js')).promoteCommand,
  report: async () => (await import('./report-command.js')).reportCommand,
  review: async () => (await import('./review-command.js')).reviewCommand,
  run: async () => (await import('./run-command.js')).runCommand,
  status: async () => (await import('./status-command.js')).statusCommand,
  validate: async () => (await import('./validate-command.js')).validateCommand,
  'validate-semantic': async () => (await import('./validate-command.js')).validateSemanticCommand,
};

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) throw new Abort('bad-spec', `Give a command.\n\n${USAGE}`);
  const has = (...flags: string[]): boolean => [name, ...args].some((word) => flags.includes(word));
  if (name === 'help' || has('--help', '-h')) console.log(USAGE);
  else if (has('--version', '-v'))
    console.log((createRequire(import.meta.url)('#package') as { version: string }).version);
  else if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name]!())(args);
  else throw usageError(`There is no command "${name}".`);
  return 0;
}

// A closed pipe, as under `| head`, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.exitCode = await main(process.argv.slice(2)).catch(async (error: unknown) => {
  if (!(error instanceof Abort) || error.code === 'infrastructure') {
    console.error(withFileLimit(messageOf(error)));
    return INFRASTRUCTURE_EXIT_CODE;
  }
  console.error(error.message);
  return (await import('../store/events.js')).EXIT_CODES[error.code];
});
