import type { z } from 'zod';
import { list, mistake, section, text, workspacePath } from '../parse/fields.js';
import { LOCKFILES, managerName } from '../resources/package-managers.js';

const packageManager = text.transform((value, context) => {
  if (Object.hasOwn(LOCKFILES, managerName(value))) return value;
  const remedy = `Use one of: ${Object.keys(LOCKFILES).join(', ')}.`;
  return mistake(context, 'names a package manager that cannot be checked', remedy);
});

export const constraintsSchema = section({
  packageManager: packageManager
    .optional()
    .describe("npm, yarn, pnpm, bun or deno, with or without a version. Another's lockfile fails."),
  workspaces: list(workspacePath).describe('Folders that must exist.'),
  forbiddenWorkspaces: list(workspacePath).describe('Folders that must not exist.'),
  forbiddenCommands: list(text).describe('Globs for the start of commands that the agent is told not to run.'),
}).prefault({});

export type Constraints = z.output<typeof constraintsSchema>;
