import type { z } from 'zod';
import {
  entry,
  flag,
  list,
  milliseconds,
  optionalList,
  section,
  shorthand,
  text,
  verbatim,
  workspacePath,
} from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';

/** The command that all later ones need. */
export const INSTALL = 'install';

const timeoutMs = milliseconds.default(10 * 60_000);

/** A command of the spec itself, given as one line or with a name and a time limit. */
export const setupCommandSchema = shorthand(
  'command',
  section({
    name: text.optional().describe('What it is called in messages.'),
    command: text.describe("A shell line, run in the workspace. {root} is your project's folder."),
    timeoutMs: timeoutMs.describe('Its time limit.'),
  }),
);

export const commandsSchema = section({
  name: verbatim.optional().describe('A label for this file.'),
  description: verbatim.optional().describe('What this file is for.'),
  requiresNoSecrets: flag.default(false).describe('Withholds secret variables from the commands.'),
  forbiddenCommands: list(text).describe('Globs for the start of commands that the agent is told not to run.'),
  commands: list(
    entry({
      name: text.describe('Names the test command:NAME. All later commands need the one named install.'),
      command: text.describe("A shell line, run in the workspace. {root} is your project's folder."),
      timeoutMs: timeoutMs.describe('Its time limit.'),
      purpose: verbatim.optional().describe('Why it is run, told to the agent.'),
      inputs: list(workspacePath).describe(
        'Files, folders or globs. The command is skipped while they are as when it last passed.',
      ),
      outputs: list(workspacePath).describe('What it writes.'),
      // An empty list differs from none: it waits for no command but `install`.
      needs: optionalList(text).describe(
        'The earlier commands that must pass before it starts. Without this key, it waits for all of them.',
      ),
      ...hiddenKeys,
    }),
  ).describe('Shell lines that must exit with 0, in order.'),
});

export type SetupCommand = z.output<typeof setupCommandSchema>;
export type Command = z.output<typeof commandsSchema>['commands'][number] & {
  /** Set if nobody wrote it. Only an install or a build that the server needs `prepares` later checks. */
  discovered?: { prepares: boolean; isNew: boolean };
};
