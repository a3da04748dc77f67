import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Lends a private folder outside the project, and removes it afterwards. */
export async function withScratch<Result>(purpose: string, use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), `harness-${purpose}-`)));
  try {
    return await use(folder);
  } finally {
    await remove(folder);
  }
}

export function remove(target: string): Promise<void> {
  return rm(target, { recursive: true, force: true, maxRetries: 3 });
}

export function isInside(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}
