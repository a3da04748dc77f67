import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { RUNS_FOLDER, SKILL_CACHE_FOLDER } from '../../model/workspace-layout.js';
import { unlessMissing } from '../../system/errors.js';

/** Adds to `.gitignore` what installing and running leave behind. Returns the lines that it added. */
export function ignoreOutput(root: string): string[] {
  const file = path.join(root, '.gitignore');
  const text = unlessMissing(() => readFileSync(file, 'utf8')) ?? '';
  // Plain lines would be misread after UTF-16.
  if (text.includes('\0')) return [];
  const nameOf = (line: string): string => line.trim().replace(/^!?(\*\*)?\/?|\/\**$/g, '');
  const named = text.split('\n').map(nameOf);
  const runs = path.join(root, RUNS_FOLDER);
  // The project may have a folder of that name for something else. Each run in it still ignores itself.
  const isRunsOurs = !existsSync(runs) || existsSync(path.join(runs, 'harness.log.jsonl'));
  const lines = ['node_modules', ...(isRunsOurs ? [`/${RUNS_FOLDER}/`] : []), `/${SKILL_CACHE_FOLDER}/`].filter(
    (line) => !named.includes(nameOf(line)),
  );
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const start = text === '' || text.endsWith('\n') ? '' : newline;
  if (lines.length > 0) appendFileSync(file, start + lines.join(newline) + newline);
  return lines;
}
