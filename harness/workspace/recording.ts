import { isUtf8 } from 'node:buffer';
import { cpSync, lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import type { Change } from '../spec/changes.js';
import { TURN_FILE, TURN_FILES_FOLDER } from '../spec/turns.js';
import type { Redactor } from '../system/redactor.js';

export interface TurnToRecord {
  description: string;
  answers: string[];
  changes: Change[];
}

/** Saves what a turn did to the workspace, in the form that `provider: replay` reads. */
export function recordTurn(
  folder: string,
  workspace: string,
  { changes, ...about }: TurnToRecord,
  redactor: Redactor,
): void {
  mkdirSync(folder, { recursive: true });
  const deleted = changes.filter(({ kind }) => kind === 'deleted').map(({ file }) => file);
  writeFileSync(path.join(folder, TURN_FILE), stringify({ formatVersion: 1, ...about, delete: deleted }));
  for (const { file } of changes.filter(({ kind }) => kind !== 'deleted')) {
    const copy = path.join(folder, TURN_FILES_FOLDER, file);
    cpSync(path.join(workspace, file), copy, { verbatimSymlinks: true });
    // Recordings get committed, so a key that the agent copied into a file must not be in one.
    const bytes = lstatSync(copy).isFile() ? readFileSync(copy) : undefined;
    if (bytes && isUtf8(bytes)) writeFileSync(copy, redactor.redact(bytes.toString()));
  }
}
