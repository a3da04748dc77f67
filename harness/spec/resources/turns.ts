import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { list, numeric, section, text, verbatim, workspacePath } from '../parse/fields.js';
import { loadFile } from '../load.js';
import type { Problem } from '../parse/problems.js';

export const TURN_FILE = 'turn.yaml';
export const TURN_FILES_FOLDER = 'files';

const turnSchema = section({
  formatVersion: numeric(z.number().int().min(1).max(1)).optional(),
  description: verbatim.optional(),
  answers: list(text),
  delete: list(workspacePath),
});

export interface RecordedTurn extends z.output<typeof turnSchema> {
  folder: string;
}

/** The turns in the folders `1`, `2`, … of a recording. */
export function loadTurns(recording: string, problems: Problem[]): RecordedTurn[] {
  const names = readdirSync(recording)
    .filter((name) => /^\d+$/.test(name))
    .toSorted((a, b) => Number(a) - Number(b));
  if (names.length === 0 || names.some((name, index) => Number(name) !== index + 1)) {
    const message = `The recording's turns are not numbered from 1 without a gap (found: ${names.join(', ') || 'none'}).`;
    const remedy = `Put the first turn's files in 1/${TURN_FILES_FOLDER}/.`;
    problems.push({ file: recording, line: 1, message, remedy });
  }
  return names.map((name) => {
    const folder = path.join(recording, name);
    for (const stray of readdirSync(folder).filter(
      (entry) => ![TURN_FILE, TURN_FILES_FOLDER, '.DS_Store'].includes(entry),
    )) {
      const remedy = `A turn holds only ${TURN_FILE} and ${TURN_FILES_FOLDER}/.`;
      problems.push({ file: path.join(folder, stray), line: 1, message: 'This would not be replayed.', remedy });
    }
    const file = path.join(folder, TURN_FILE);
    const settings = existsSync(file) ? loadFile(file, 'yaml', turnSchema, problems) : undefined;
    return { folder, ...(settings ?? turnSchema.parse({})) };
  });
}
