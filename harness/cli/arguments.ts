import { parseArgs, type ParseArgsConfig } from 'node:util';
import { Abort, messageOf } from '../system/abort.js';

type Flags = NonNullable<ParseArgsConfig['options']>;

export type Arguments<Known extends Flags> = ReturnType<typeof parseArgs<{ options: Known; allowPositionals: true }>>;

export function usageError(message: string): Abort {
  return new Abort('bad-spec', `${message}\nSee \`harness --help\`.`);
}

/** Reads a command's own flags, and at most `most` other words. */
export function readArguments<const Known extends Flags>(args: string[], flags: Known, most: number): Arguments<Known> {
  let parsed: Arguments<Known>;
  try {
    parsed = parseArgs({ args, options: flags, allowPositionals: true });
  } catch (error) {
    throw usageError(`${messageOf(error).split(/\.\s/)[0]}.`);
  }
  const extra = parsed.positionals[most];
  if (extra !== undefined) throw usageError(`Unexpected argument "${extra}".`);
  return parsed;
}
