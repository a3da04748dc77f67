import { lstatSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { clip, plain } from '../../system/text.js';
import type { Run } from '../context.js';

/** What the agent wrote to us in a file of the workspace. An empty file says nothing. */
export function readAgentNote({ workspace, redactor }: Run, name: string): string | undefined {
  const file = path.join(workspace, name);
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return clip(redactor.redact(plain(readFileSync(file, 'utf8')).trim()), 4000) || undefined;
}
