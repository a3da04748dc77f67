import path from 'node:path';
import type { Defect } from '../model/check.js';
import type { SetupCommand } from '../spec/schemas/commands.js';
import { describeEnd, exitCodeOf, runProcess, shell } from '../system/process.js';
import { fillShellLine, placeholdersIn } from '../system/text.js';
import { COMMAND_NOT_FOUND, requireProgram } from './programs.js';
import type { TierContext } from './tier.js';

/** Puts the app's data back, and empties the mailbox. */
export async function resetData(
  reset: SetupCommand | undefined,
  { env, redactor, signal, sandbox, tree, logs, services }: TierContext,
  server?: { url: string; port: number },
): Promise<Defect | undefined> {
  try {
    if (!reset) return undefined;
    const address = server && { url: new URL(server.url).origin, port: String(server.port) };
    const argv = shell(fillShellLine(reset.command, { ...services?.values, ...address }));
    const log = path.join(logs, 'reset.log');
    const { timeoutMs } = reset;
    const result = await runProcess({ argv, cwd: tree.folder, env, redactor, signal, sandbox, timeoutMs, log });
    if (exitCodeOf(result) === COMMAND_NOT_FOUND) requireProgram(reset.command, env);
    if (exitCodeOf(result) === 0) return undefined;
    return { message: `The reset command \`${reset.command}\` ${describeEnd(result)}.`, details: result.output };
  } finally {
    services?.mailbox?.messages.splice(0);
  }
}

/** For Tier 1, where no server runs. A failure is not reported: the reset may need what a command has yet to build. */
export async function resetWithoutServer(context: TierContext): Promise<void> {
  const { reset } = context.spec;
  if (!reset || placeholdersIn(reset.command).some((name) => name === 'url' || name === 'port')) return;
  await resetData(reset, context).catch(() => context.signal.throwIfAborted());
}
