import { availableParallelism } from 'node:os';
import { checkId } from '../../model/check.js';
import { INSTALL, type Command } from '../../spec/schemas/commands.js';
import { suspectsFirst } from '../choose.js';

/** The commands that must have passed. Without its packages, every later command fails for that reason alone. */
export function requiredBy(command: Command, commands: Command[]): string[] {
  const earlier = commands.slice(0, commands.indexOf(command)).map(({ name }) => name);
  return earlier.filter((name) => name === INSTALL || command.needs?.includes(name));
}

/** Starts each command once those it needs have ended, or, if it names none, all that come before it. */
export async function schedule(
  commands: Command[],
  suspects: string[] | undefined,
  work: (command: Command) => Promise<void>,
): Promise<void> {
  const most = Math.max(2, availableParallelism());
  const ended = new Set<string>();
  const running = new Map<string, Promise<unknown>>();
  const isReady = (command: Command, index: number): boolean => {
    const awaited = command.needs ? requiredBy(command, commands) : commands.slice(0, index).map(({ name }) => name);
    return awaited.every((name) => ended.has(name));
  };
  try {
    while (ended.size < commands.length) {
      const ready = suspectsFirst(commands.filter(isReady), ({ name }) => [checkId('command', name)], suspects);
      for (const command of ready) {
        const { name } = command;
        if (running.size === most || running.has(name) || ended.has(name)) continue;
        const done = work(command).then(() => ended.add(name) && running.delete(name));
        running.set(name, done);
      }
      await Promise.race(running.values());
    }
  } finally {
    await Promise.allSettled(running.values());
  }
}
