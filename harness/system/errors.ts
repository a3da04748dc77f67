import { readFileSync } from 'node:fs';
import type { z } from 'zod';

/** Gives undefined if the file or folder does not exist. Any other error is thrown. */
export function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Gives undefined on any error. Only for work whose failure cannot change a verdict. */
export function bestEffort<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A JSON file of our own, or undefined if it is missing, cut short by a crash, or of another shape. */
export function readJson<Value>(file: string, schema: z.ZodType<Value>): Value | undefined {
  const text = unlessMissing(() => readFileSync(file, 'utf8')) ?? '';
  return schema.safeParse(bestEffort((): unknown => JSON.parse(text))).data;
}
