// What every kind of plan says of an assertion.
import { z } from 'zod';
import type { Project } from './tools.js';

export const plannedAssertion = z.object({
  id: z
    .string()
    .regex(/^[\w-]{1,40}$/)
    .describe('A short name in kebab case, as in "overdraft-refused".'),
  statement: z.string().trim().min(1).describe('What must hold, with one outcome.'),
  howToVerify: z.string().trim().min(1).describe('The steps in a browser, with the values to use.'),
  route: z.string().optional().describe('Where to start, only if the brief or the project has that path.'),
  as: z.string().optional().describe('The user who does it.'),
});

/** A planner may invent no path and no label. These are those that neither the brief nor the project has. */
export async function invented(names: (string | undefined)[], brief: string, project: Project): Promise<string[]> {
  const mistakes: string[] = [];
  for (const name of new Set(names)) {
    if (name === undefined || name === '/' || name === '*') continue;
    // A router may name a path piece by piece, and no file has a record's id.
    const pieces = name.startsWith('/') ? name.split(/[/?#=&]/).filter((piece) => /^\D/.test(piece)) : [name];
    const isKnown = async (piece: string): Promise<boolean> =>
      project.files.some((file) => file.includes(piece)) || (await project.search(piece)).length > 0;
    const isInBrief = brief.toLowerCase().includes(name.toLowerCase());
    if (!isInBrief && !(await Promise.all(pieces.map(isKnown))).every(Boolean))
      mistakes.push(`"${name}" is in neither the brief nor the project. Leave it out, and say in words what to find.`);
  }
  return mistakes;
}

export function unknownUsers(assertions: { id: string; as?: string }[], users: string[]): string[] {
  return assertions
    .filter(({ as }) => as !== undefined && !users.includes(as))
    .map(({ id, as }) => `${id} acts as "${as}". The users are: ${users.join(', ') || 'none'}.`);
}
