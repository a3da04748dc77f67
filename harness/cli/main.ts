#!/usr/bin/env node
import { CommanderError } from '@commander-js/extra-typings';
import { Abort, messageOf } from '../system/abort.js';
import { withFileLimit } from '../system/file-limit.js';
import * as commands from './commands.js';

/** As in `EXIT_CODES`, whose module cannot be loaded where that is what failed. */
const EXIT_CODES = { 'bad-spec': 2, infrastructure: 3 };

/** An action whose code is loaded only when it is called. That code returns the exit status. */
function lazy<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<number> | number>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    const action = await load();
    process.exitCode = await action(...args);
  };
}

commands.init.action(lazy(async () => (await import('./init-command.js')).initCommand));
commands.doctor.action(lazy(async () => (await import('./doctor-command.js')).doctorCommand));
commands.review.action(lazy(async () => (await import('./review-command.js')).reviewCommand));
commands.plan.action(lazy(async () => (await import('./plan-command.js')).planCommand));
commands.run.action(lazy(async () => (await import('./run-command.js')).runCommand));
commands.approve.action(lazy(async () => (await import('./run-command.js')).approveCommand));
commands.validate.action(lazy(async () => (await import('./validate-command.js')).validateCommand));
commands.validateSemantic.action(lazy(async () => (await import('./validate-command.js')).validateSemanticCommand));
commands.login.action(lazy(async () => (await import('./login-command.js')).loginCommand));
commands.hook.action(lazy(async () => (await import('./hook-command.js')).hookCommand));
commands.hookInstall.action(lazy(async () => (await import('./hook-command.js')).installCommand));
commands.status.action(lazy(async () => (await import('./status-command.js')).statusCommand));
commands.report.action(lazy(async () => (await import('./report-command.js')).reportCommand));
commands.promote.action(lazy(async () => (await import('./promote-command.js')).promoteCommand));
commands.clean.action(lazy(async () => (await import('./clean-command.js')).cleanCommand));
commands.agentValidate.action(lazy(async () => (await import('./agent-command.js')).validateAgent));
commands.agentPrepare.action(lazy(async () => (await import('./agent-command.js')).prepareAgent));
commands.agentRun.action(lazy(async () => (await import('./agent-command.js')).runAgent));

// To an agent, the usual status of a usage error means "do not stop".
commands.hook.exitOverride((error) => {
  throw error.exitCode === 0 ? error : new CommanderError(1, 'harness.hook', error.message);
});

async function exitCodeOf(error: unknown): Promise<number> {
  // Commander has printed its help or its complaint.
  if (error instanceof CommanderError)
    return error.exitCode === 0 || error.code === 'harness.hook' ? error.exitCode : EXIT_CODES['bad-spec'];
  if (!(error instanceof Abort) || error.code === 'infrastructure') {
    console.error(withFileLimit(messageOf(error)));
    return EXIT_CODES.infrastructure;
  }
  console.error(error.message);
  return (await import('../store/events.js')).EXIT_CODES[error.code];
}

// A closed pipe, as under `| head`, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await commands.program.parseAsync();
} catch (error) {
  process.exitCode = await exitCodeOf(error);
}
