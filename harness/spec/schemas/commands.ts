import { z } from 'zod';
import { entry, flag, list, milliseconds, section, shorthand, text, verbatim, workspacePath } from '../fields.js';
import { hiddenKeys } from '../hidden.js';

/** The command that all later ones need. */
export const INSTALL = 'install';

const timeoutMs = milliseconds.default(10 * 60_000);

/** A command of the spec itself, given as one line or with a name and a time limit. */
export const setupCommandSchema = shorthand('command', section({ name: text.optional(), command: text, timeoutMs }));

export const commandsSchema = section({
  name: verbatim.optional(),
  description: verbatim.optional(),
  requiresNoSecrets: flag.default(false),
  forbiddenCommands: list(text),
  commands: list(
    entry({
      name: text,
      command: text,
      timeoutMs,
      purpose: verbatim.optional(),
      inputs: list(workspacePath),
      outputs: list(workspacePath),
      // An empty list differs from none: it waits for no command but `install`.
      needs: z.preprocess((raw) => raw, list(text)).optional(),
      ...hiddenKeys,
    }),
  ),
});

export type SetupCommand = z.output<typeof setupCommandSchema>;
export type Command = z.output<typeof commandsSchema>['commands'][number];
