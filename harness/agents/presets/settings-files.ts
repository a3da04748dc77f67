import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { infrastructure } from '../../system/abort.js';

const settingsSchema = z.record(z.string(), z.unknown());

/** Merges the harness's settings over those in a JSON text, which may hold comments. */
export function overlay(text: string | undefined, ours: object): string {
  return JSON.stringify(merge(parse(text ?? '{}', [], { allowTrailingComma: true }), ours), null, 2);
}

function merge(under: unknown, over: unknown): unknown {
  const [lower, upper] = [under, over].map((value) => settingsSchema.safeParse(value).data);
  if (!lower || !upper) return over;
  return {
    ...lower,
    ...Object.fromEntries(Object.entries(upper).map(([key, value]) => [key, merge(lower[key], value)])),
  };
}

/** Keeps settings files in the workspace while the agent works, and no longer, so that they are never delivered. */
export async function withSettings<Result>(
  files: Record<string, object>,
  work: () => Promise<Result>,
): Promise<Result> {
  const undo: (() => void)[] = [];
  try {
    for (const [file, settings] of Object.entries(files)) undo.unshift(writeTemporarily(file, settings));
    return await work();
  } finally {
    for (const restore of undo) restore();
  }
}

function writeTemporarily(file: string, settings: object): () => void {
  const folder = path.dirname(file);
  if (!isPlain(file)) {
    const cause = `The agent's settings cannot be written to ${file}: it is not a plain file in a plain folder.`;
    throw infrastructure(cause, 'Remove the link, or whatever else is in the way.');
  }
  const before = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  const merged = overlay(before, settings);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, merged);
  return () => {
    // Keep a file that the agent changed.
    if (!isPlain(file) || !existsSync(file) || readFileSync(file, 'utf8') !== merged) return;
    if (before === undefined) rmSync(file);
    else writeFileSync(file, before);
    if (readdirSync(folder).length === 0) rmdirSync(folder);
  };
}

/** A link left by the agent must not lead our writes out of its sandbox. */
function isPlain(file: string): boolean {
  const folder = lstatSync(path.dirname(file), { throwIfNoEntry: false });
  return !folder || (folder.isDirectory() && (lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? true));
}
