import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import type { Change } from '../spec/changes.js';
import { TURN_FILE, TURN_FILES_FOLDER } from '../spec/resources/turns.js';

export interface TurnToRecord {
  description: string;
  answers: string[];
  changes: Change[];
}

/** Saves what a turn did to the workspace, in the form that `provider: replay` reads. */
export function recordTurn(folder: string, workspace: string, { changes, ...about }: TurnToRecord): void {
  mkdirSync(folder, { recursive: true });
  const deleted = changes.filter(({ kind }) => kind === 'deleted').map(({ file }) => file);
  writeFileSync(path.join(folder, TURN_FILE), stringify({ formatVersion: 1, ...about, delete: deleted }));
  for (const { file } of changes.filter(({ kind }) => kind !== 'deleted')) {
    cpSync(path.join(workspace, file), path.join(folder, TURN_FILES_FOLDER, file), { verbatimSymlinks: true });
  }
}
