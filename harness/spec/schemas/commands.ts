import type { z } from 'zod';
import { entry, flag, list, milliseconds, section, shorthand, text, verbatim } from '../fields.js';
import { hiddenKeys } from '../hidden.js';

const timeoutMs = milliseconds.default(10 * 60_000);

/** A command of the spec itself, given as one line or with a name and a time limit. */
export const setupCommandSchema = shorthand('command', section({ name: text.optional(), command: text, timeoutMs }));

export const commandsSchema = section({
  name: verbatim.optional(),
  description: verbatim.optional(),
  requiresNoSecrets: flag.default(false),
  forbiddenCommands: list(text),
  commands: list(entry({ name: text, command: text, timeoutMs, purpose: verbatim.optional(), ...hiddenKeys })),
});

export type SetupCommand = z.output<typeof setupCommandSchema>;
export type Command = z.output<typeof commandsSchema>['commands'][number];
