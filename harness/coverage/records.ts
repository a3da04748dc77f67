// The folder in which Node processes and browsers leave the scripts that ran in them.
import { randomUUID } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Environment } from '../system/environment.js';
import { bestEffort } from '../system/errors.js';
import { withBlockingOutput } from '../system/output-file.js';

const PRELOAD = 'preload.cjs';
const MAX_RECORD_BYTES = 400_000_000;
/** The preload looks for the request every 100 ms. */
const NOTICE_MS = 250;
const SAVE_TIMEOUT_MS = 30_000;

const rangeSchema = z.object({ startOffset: z.number(), endOffset: z.number(), count: z.number() });
const ranScriptSchema = z.object({
  url: z.string(),
  source: z.string().optional(),
  /** V8's counts. */
  functions: z.array(z.object({ ranges: z.array(rangeSchema) })),
  /** Its source map, unless that is in its source. */
  map: z.string().optional(),
});

export type RanScript = z.output<typeof ranScriptSchema>;

/** The folder is named in NODE_OPTIONS alone, which even a task runner that filters variables passes on. */
export function withCoverage(env: Environment, folder: string | undefined): Environment {
  if (!folder) return env;
  // Next.js passes on only the last `--require`.
  const { NODE_OPTIONS } = withBlockingOutput(env);
  return { ...env, NODE_OPTIONS: `${NODE_OPTIONS} --require=${JSON.stringify(path.join(folder, PRELOAD))}` };
}

export function prepareRecords(folder: string): void {
  copyFileSync(new URL(`./${PRELOAD}`, import.meta.url), path.join(folder, PRELOAD));
}

export function saveScripts(folder: string, scripts: RanScript[]): void {
  writeFileSync(path.join(folder, `${randomUUID()}.json`), JSON.stringify(scripts));
}

/** Before a server is stopped: some kill their children outright, and a worker thread gets no signal. */
export async function askToSave(folder: string): Promise<void> {
  const request = path.join(folder, 'save');
  writeFileSync(request, '', { flag: 'wx' });
  const isSaving = (): boolean => readdirSync(folder).some((name) => name.endsWith('.part'));
  for (let waited = 0; waited === 0 || (isSaving() && waited < SAVE_TIMEOUT_MS); waited += NOTICE_MS)
    await sleep(NOTICE_MS);
  rmSync(request, { force: true });
}

export function* savedScripts(folder: string): Generator<RanScript> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (!entry.isFile() || !file.endsWith('.json') || statSync(file).size > MAX_RECORD_BYTES) continue;
    yield* bestEffort(() => z.array(ranScriptSchema).parse(JSON.parse(readFileSync(file, 'utf8')))) ?? [];
  }
}
