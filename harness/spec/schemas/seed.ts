import type { z } from 'zod';
import { flag, list, mistake, section, text, workspacePath } from '../parse/fields.js';
import { projectPath, resolveExisting } from '../parse/project-paths.js';
import { setupCommandSchema, type SetupCommand } from './commands.js';

export interface Seed {
  from:
    | { kind: 'git'; repo: string; ref: string }
    | { kind: 'folder'; path: string }
    | { kind: 'project'; path: string; commit?: string };
  preflight: SetupCommand[];
  excludeFromArtifact: string[];
}

/** `https://…`, `ssh://…`, or scp's `user@host:path`. */
export const GIT_URL = /^([a-z][a-z+]*:\/\/|[\w.@-]{2,}:)/i;

export function gitLocation(root: string): z.ZodType<string> {
  return text.transform((value, context) =>
    GIT_URL.test(value) ? value.trim() : resolveExisting(root, value, 'folder', context),
  );
}

export const gitRef = text.transform((value, context) =>
  /^[-+]|[\s:*]/.test(value.trim())
    ? mistake(context, 'is not a branch, tag or commit', 'Give one name, such as "main".')
    : value.trim(),
);

export function seedSchema(root: string): z.ZodType<Seed> {
  return section({
    repo: gitLocation(root).optional().describe('A git URL or a local repository.'),
    ref: gitRef.optional().describe('Its branch, tag or commit, if not HEAD. The report has the commit.'),
    path: projectPath(root, 'folder')
      .optional()
      .describe(
        'A plain folder instead. What git would ignore is left out, by the rules of a repository around it too.',
      ),
    preflight: section({ commands: list(setupCommandSchema).describe('If one fails, the run aborts.') })
      .prefault({})
      .describe('What prepares the workspace, and again the clean room.'),
    // The source is never changed and the workspace is always a separate folder, whatever the two flags allow.
    isolation: section({
      neverModifySeedRepo: flag.optional().describe('Always so, whatever this says.'),
      separateFolder: flag.optional().describe('Always so, whatever this says.'),
      excludeFromArtifact: list(workspacePath).describe(
        'Paths that no commit holds, so the clean room and the secret scan do not see them.',
      ),
    })
      .prefault({})
      .describe('What is kept apart from the result.'),
  }).transform(({ repo, ref, path, preflight, isolation }, context): Seed => {
    const rest = { preflight: preflight.commands, excludeFromArtifact: isolation.excludeFromArtifact };
    if (path === undefined) {
      if (repo !== undefined) return { from: { kind: 'git', repo, ref: ref ?? 'HEAD' }, ...rest };
      return mistake(context, 'names nothing to start from', 'Give it a "repo" (git) or a "path" (a plain folder).');
    }
    if (repo === undefined && ref === undefined) return { from: { kind: 'folder', path }, ...rest };
    return mistake(context, 'cannot go with "repo" or "ref"', 'Start from either git or a plain folder.', 'path');
  });
}
