import { spawnSync } from 'node:child_process';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Lends a private folder outside the project, and removes it afterwards. */
export async function withScratch<Result>(purpose: string, use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), `harness-${purpose}-`)));
  try {
    return await use(folder);
  } finally {
    // What cannot be removed must not cost the result.
    await remove(folder).catch(() => {});
  }
}

export async function remove(target: string): Promise<void> {
  const attempt = (): Promise<void> => rm(target, { recursive: true, force: true, maxRetries: 3 });
  await attempt().catch(() => {
    // Some tools, such as Go, make their folders read-only.
    spawnSync('chmod', ['-R', 'u+rwX', target]);
    return attempt();
  });
}

export function isInside(folder: string, file: string): boolean {
  return path.relative(folder, file).split(path.sep)[0] !== '..';
}
