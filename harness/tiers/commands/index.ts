import path from 'node:path';
import { withCoverage } from '../../coverage/records.js';
import { checkId, hiddenFields, notRun, outcomeOf, type Check, type Defect, type Outcome } from '../../model/check.js';
import type { CommandResult } from '../../model/results.js';
import { INSTALL, type Command } from '../../spec/schemas/commands.js';
import { fillRoot } from '../../spec/spec.js';
import type { Environment } from '../../system/environment.js';
import { describeEnd, exitCodeOf, runProcess, shell, type ProcessResult } from '../../system/process.js';
import { slug } from '../../system/text.js';
import { COMMAND_NOT_FOUND, requireProgram } from '../programs.js';
import { resetWithoutServer } from '../reset.js';
import { MAILBOX_VARIABLE, withStatedSecretsOnly } from '../services/services.js';
import { stoppedAt, type Tier, type TierContext, type TierResult } from '../tier.js';
import { requireRegistry } from './registry.js';
import { requiredBy, schedule } from './schedule.js';
import { CommandSkipper } from './skipper.js';

export const INSTALL_ID = checkId('command', INSTALL);

/** These read the app's code and do not try it, and counting would slow them. */
const ONLY_READS_CODE = /^(install|build|lint|type|format)/i;

interface Ran {
  outcome: Outcome;
  /** Absent if it was held back. */
  result?: CommandResult;
}

export const commandsTier: Tier = {
  name: 'commands',
  title: 'Tier 1: commands',
  plan: (spec): Check[] =>
    spec.commands.map(({ name, command, purpose, source, needs, discovered, ...rest }) => ({
      id: checkId('command', name),
      tier: 'commands',
      description: `\`${command}\` exits with code 0.${purpose ? ` (${purpose})` : ''}`,
      source,
      needs: needs?.map((needed) => checkId('command', needed)),
      prepares: (discovered?.prepares ?? true) || undefined,
      mayStillFail: discovered && true,
      isNew: discovered?.isNew || undefined,
      ...hiddenFields(rest),
    })),

  async run(context): Promise<TierResult> {
    const { spec, logs, chosen, enough } = context;
    const signal = AbortSignal.any([context.signal, enough]);
    const all = [...new Map(spec.commands.map((command) => [command.name, command])).values()];
    const commands = all.filter(({ name }) => chosen.has(checkId('command', name)));
    const env = spec.requiresNoSecrets ? withStatedSecretsOnly(context) : context.env;
    const skipper = skipperFor(all, env, context);
    let reset: Promise<void> | undefined;
    const ran = new Map<string, Ran>();
    const running = new Set<string>();

    async function work(command: Command): Promise<Ran> {
      const { name } = command;
      const unmet = requiredBy(command, commands).find((needed) => !hasPassed(ran.get(needed)));
      if (unmet) {
        const reason = ran.get(unmet)?.outcome.status === 'fail' ? 'failed' : 'did not run';
        return { outcome: notRun(checkId('command', name), `${checkId('command', unmet)} ${reason}`) };
      }
      signal.throwIfAborted();
      if (name !== INSTALL) await (reset ??= resetWithoutServer(context));
      const log = path.join(logs, `command-${all.indexOf(command) + 1}-${slug(name)}.log`);
      const start = (whyNotSkipped?: string): Promise<Ran> => {
        context.onStep([...running.add(name)].join(', '));
        const label = whyNotSkipped ? `${name} (it runs since ${whyNotSkipped})` : name;
        const onProgress = (text: string): void => context.onProgress?.(`${label}, ${text}`);
        return execute(command, log, env, { ...context, signal, onProgress }).finally(() => running.delete(name));
      };
      // A command may have filled a service with data, which the next services lack.
      if (spec.services && name !== INSTALL) return start('it may fill a service');
      return (await skipper.unlessCurrent(command, start, hasPassed)) ?? skipped(command);
    }

    await schedule(commands, context.suspects, async (command) => {
      const done = await work(command).catch((error: unknown): Ran => {
        if (!enough.aborted) throw error;
        return { outcome: notRun(checkId('command', command.name), `${stoppedAt(context)} failed`) };
      });
      ran.set(command.name, done);
      context.onOutcome(done.outcome);
    });
    const inOrder = commands.flatMap(({ name }) => ran.get(name) ?? []);
    return {
      outcomes: inOrder.map(({ outcome }) => outcome),
      commandResults: inOrder.flatMap(({ result }) => result ?? []),
    };
  },
};

function skipperFor(commands: Command[], env: Environment, context: TierContext): CommandSkipper {
  const { spec, tree, cache, changes } = context;
  // The services' ports differ every time, so their variables count as the spec writes them.
  const stable = spec.services ? { ...env, ...spec.env, [MAILBOX_VARIABLE]: '' } : env;
  return new CommandSkipper(cache, commands, tree, stable, changes !== undefined);
}

function hasPassed(ran: Ran | undefined): boolean {
  return ran?.outcome.status === 'pass';
}

function skipped(command: Command): Ran {
  const output = 'Skipped: it has passed with these inputs, and what it wrote is unchanged.';
  const result = resultOf(command, { end: { reason: 'exit', exitCode: 0, signal: null }, durationMs: 0, output });
  return {
    outcome: { ...outcomeOf(checkId('command', command.name), undefined, 0), message: output },
    result: { ...result, skipped: true },
  };
}

async function execute(command: Command, log: string, env: Environment, context: TierContext): Promise<Ran> {
  const { tree, redactor, signal, sandbox, onProgress } = context;
  const { name, command: line, timeoutMs } = command;
  await context.warm.server.freeFixedPort();
  const process = await runProcess({
    argv: shell(fillRoot(line, context.spec)),
    cwd: tree.folder,
    env: ONLY_READS_CODE.test(name) ? env : withCoverage(env, context.coverage),
    timeoutMs,
    log,
    redactor,
    signal,
    sandbox,
    onProgress,
  });
  const exitCode = exitCodeOf(process);
  if (exitCode === COMMAND_NOT_FOUND) requireProgram(line, env);
  if (exitCode !== 0 && name === INSTALL) await requireRegistry(line, process, log, context);
  const defect: Defect = {
    message: `\`${line}\` ${describeEnd(process)}.`,
    details: process.output,
    attachments: [{ name: 'full output', path: log }],
  };
  return {
    outcome: outcomeOf(checkId('command', name), exitCode === 0 ? undefined : defect, process.durationMs),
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
