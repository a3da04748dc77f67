#!/usr/bin/env node
import { createRequire } from 'node:module';
import { EXIT_CODES } from '../report/events.js';
import { Abort, messageOf } from '../system/abort.js';
import { parseCommand } from './arguments.js';
import { USAGE } from './usage.js';

async function main(argv: string[]): Promise<number> {
  const command = parseCommand(argv, process.env);
  if (command.name === 'help') console.log(USAGE);
  else if (command.name === 'version')
    console.log((createRequire(import.meta.url)('#package') as { version: string }).version);
  else if (command.name === 'clean') return (await import('./clean-command.js')).cleanCommand();
  else if (command.name === 'agent') return (await import('./agent-command.js')).agentCommand(command.request);
  else return (await import('./run-spec.js')).runSpec(command.specPath, command.options);
  return 0;
}

// A closed pipe, as under `| head`, is no reason to drop a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(messageOf(error));
  return EXIT_CODES[error instanceof Abort ? error.code : 'infrastructure'];
});
