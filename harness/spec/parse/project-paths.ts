import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import type { z } from 'zod';
import { mistake, nearest, text } from './fields.js';
type Kind = 'file' | 'folder';

/** A path in the user's project, which must exist. It comes out absolute. */
export function projectPath(root: string, kind: Kind): z.ZodType<string> {
  return text.transform((value, context) => resolveExisting(root, value, kind, context));
}

export function resolveExisting(root: string, value: string, kind: Kind, context: z.RefinementCtx): string {
  const target = path.resolve(root, value.trim().replaceAll('\\', '/'));
  if (!existsSync(target)) {
    const parent = path.dirname(target);
    const meant = isFolder(parent) ? nearest(path.basename(target), readdirSync(parent)) : undefined;
    const remedy = meant
      ? `Did you mean "${path.relative(root, path.join(parent, meant))}"?`
      : `Create it, or correct the path: it is resolved against ${root}.`;
    return mistake(context, `names the ${kind} "${value}", which does not exist`, remedy);
  }
  if (isFolder(target) === (kind === 'folder')) return target;
  return mistake(context, `names "${value}", which is not a ${kind}`, `Give the path of a ${kind}.`);
}

export function isFile(target: string): boolean {
  return existsSync(target) && !isFolder(target);
}

function isFolder(target: string): boolean {
  return existsSync(target) && statSync(target).isDirectory();
}
