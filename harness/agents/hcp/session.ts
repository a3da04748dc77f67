import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { textFile, type Tree } from './files.js';
import type { Inputs } from './inputs.js';
import type { Hcp } from './schema.js';
import type { ReportProblem } from './toml.js';

const entriesSchema = z.tuple([z.looseObject({ type: z.literal('session') })], z.looseObject({ type: z.string() }));

/** The entries of a Pi session; the first is its header. */
export type SavedSession = z.output<typeof entriesSchema>;

/** The conversation that the first turn starts from, if the file names one. */
export function readSavedSession({ session }: Hcp, inputs: Inputs, report: ReportProblem): SavedSession | undefined {
  const { mode } = session;
  if (mode === 'open' && !session.path) report(['session', 'mode'], 'is "open", with no "path"', 'Add the path.');
  const [name, second] = (['path', 'snapshot_path', 'snapshot_json'] as const).filter((key) => session[key]);
  if (!name) return undefined;
  const key = ['session', name];
  if (second) return report(['session', second], `is set together with "${name}"`, 'Keep one of the two.');
  const fitting = name === 'path' ? 'open' : 'create';
  if (mode !== fitting) return report(key, `has no meaning in the mode "${mode}"`, `Use the mode "${fitting}".`);

  const text = (name === 'snapshot_json' ? session[name] : inputs.text(key, session[name] ?? ''))?.trim();
  if (text === undefined) return undefined;
  try {
    return entriesSchema.parse(JSON.parse(text.startsWith('[') ? text : `[${text.split(/\n+/).join(',')}]`));
  } catch {
    return report(key, 'is not a Pi session', "Give a session's entries, as JSON lines or as one JSON list.");
  }
}

/** Pi resumes a session in the folder that its header names, and appends to it, so it gets a copy. */
export function copyOfSession([header, ...entries]: SavedSession, workspace: string): { id: string; files: Tree } {
  const id = randomUUID();
  const lines = [{ ...header, id, cwd: workspace }, ...entries].map((entry) => `${JSON.stringify(entry)}\n`);
  return { id, files: new Map([[`${id}.jsonl`, textFile(lines.join(''))]]) };
}
