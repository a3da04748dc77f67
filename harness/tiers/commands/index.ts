import path from 'node:path';
import { checkId, notRun, outcomeOf, type Check, type Defect, type Outcome } from '../../spec/check.js';
import { hiding } from '../../spec/hidden.js';
import type { CommandResult } from '../../spec/results.js';
import type { Command } from '../../spec/schemas/commands.js';
import { withoutSecrets } from '../../system/environment.js';
import { describeEnd, exitCodeOf, runProcess, shell, type ProcessResult } from '../../system/process.js';
import { slug } from '../../system/text.js';
import { COMMAND_NOT_FOUND, requireProgram } from '../programs.js';
import type { Tier, TierContext, TierResult } from '../tier.js';
import { InstallRecord } from './install-record.js';
import { requireRegistry } from './registry.js';

const INSTALL = 'install';
export const INSTALL_ID = checkId('command', INSTALL);

interface Ran {
  outcome: Outcome;
  result: CommandResult;
}

export const commandsTier: Tier = {
  plan: (spec): Check[] =>
    spec.commands.map(({ name, command, purpose, source, ...rest }) => ({
      id: checkId('command', name),
      tier: 'commands',
      description: `\`${command}\` exits with code 0.${purpose ? ` (${purpose})` : ''}`,
      source,
      ...hiding(rest),
    })),

  async run(context): Promise<TierResult> {
    const commands = [...new Map(context.spec.commands.map((command) => [command.name, command])).values()];
    const ran: Ran[] = [];
    for (const [index, command] of commands.entries()) {
      context.onStep(command.name);
      const log = path.join(context.logs, `command-${index + 1}-${slug(command.name)}.log`);
      ran.push(await (command.name === INSTALL ? install : execute)(command, log, context));
      // Without its packages, every later command fails for that reason alone.
      if (command.name === INSTALL && ran[index]?.outcome.status === 'fail') break;
    }
    const rest = commands.slice(ran.length).map(({ name }) => notRun(checkId('command', name), `${INSTALL_ID} failed`));
    return {
      outcomes: [...ran.map(({ outcome }) => outcome), ...rest],
      commandResults: ran.map(({ result }) => result),
    };
  },
};

async function install(command: Command, log: string, context: TierContext): Promise<Ran> {
  const record = context.cache ? new InstallRecord(context.cache, context.tree, command.command) : undefined;
  if (record?.isCurrent()) {
    const output = 'Skipped: manifests and lockfiles are unchanged.';
    const result = resultOf(command, { end: { reason: 'exit', exitCode: 0, signal: null }, durationMs: 0, output });
    return {
      outcome: { ...outcomeOf(INSTALL_ID, undefined, 0), message: output },
      result: { ...result, skipped: true },
    };
  }
  record?.forget();
  const ran = await execute(command, log, context);
  if (ran.outcome.status === 'pass') record?.remember();
  return ran;
}

async function execute(command: Command, log: string, context: TierContext): Promise<Ran> {
  const { spec, tree, env, redactor, signal } = context;
  await context.warm.server.freeFixedPort();
  const process = await runProcess({
    argv: shell(command.command),
    cwd: tree.folder,
    env: spec.requiresNoSecrets ? withoutSecrets(env) : env,
    timeoutMs: command.timeoutMs,
    log,
    redactor,
    signal,
  });
  if (exitCodeOf(process) === COMMAND_NOT_FOUND) requireProgram(command.command, env);
  if (exitCodeOf(process) !== 0 && command.name === INSTALL)
    await requireRegistry(command.command, process, log, context);
  const defect: Defect = {
    message: `\`${command.command}\` ${describeEnd(process)}.`,
    details: process.output,
    attachments: [{ name: 'full output', path: log }],
  };
  return {
    outcome: outcomeOf(
      checkId('command', command.name),
      exitCodeOf(process) === 0 ? undefined : defect,
      process.durationMs,
    ),
    result: { ...resultOf(command, process), log },
  };
}

function resultOf({ name, command }: Command, process: ProcessResult): CommandResult {
  return {
    name,
    command,
    args: [],
    exitCode: exitCodeOf(process),
    signal: process.end.reason === 'exit' ? process.end.signal : null,
    timedOut: process.end.reason === 'timeout',
    durationMs: Math.round(process.durationMs),
    stdout: process.output,
    stderr: '',
    skipped: false,
  };
}
