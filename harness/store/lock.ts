import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { infrastructure } from '../system/abort.js';
import { bestEffort, readJson } from '../system/errors.js';
import { identityOf, identitySchema, isRunning } from '../system/process-identity.js';
import { ProcessTree } from '../system/process-tree.js';
import { removeScratchOf } from '../system/scratch.js';
import { FORMAT_VERSION } from './events.js';

const TOUCH_MS = 5000;
/** A process on another machine cannot be looked at, so it counts as alive while it touches its claim. */
const STALE_MS = 12 * TOUCH_MS;
/** A process whose parent has gone is shutting down, which takes as long as its plugins' tear-down. */
const UNWIND_MS = 3 * 60_000;
const POLL_MS = 100;

const claimSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  host: z.string(),
  process: identitySchema,
  parent: identitySchema,
  /** That of every process which the holder started. */
  tag: z.uuid().optional(),
  released: z.boolean(),
});

export type Claim = z.output<typeof claimSchema>;

/** Claims are numbered and never removed, so two processes that both find the last one dead cannot both succeed it. */
function claimsOf(directory: string): { file: string; claim: Claim | undefined }[] {
  const folder = path.join(directory, 'locks');
  const numbers = (existsSync(folder) ? readdirSync(folder) : []).flatMap(
    (name) => /^(\d+)\.json$/.exec(name)?.[1] ?? [],
  );
  return numbers
    .toSorted((a, b) => Number(a) - Number(b))
    .map((number) => path.join(folder, `${number}.json`))
    .map((file) => ({ file, claim: readJson(file, claimSchema) }));
}

function isHeld(file: string, claim: Claim): boolean {
  if (claim.released) return false;
  return claim.host === hostname() ? isRunning(claim.process) : Date.now() - statSync(file).mtimeMs < STALE_MS;
}

/** The live process that writes to a run, if there is one. */
export function holderOf(directory: string): Claim | undefined {
  const last = claimsOf(directory).at(-1);
  return last?.claim && isHeld(last.file, last.claim) ? last.claim : undefined;
}

/** Makes this process the run's one writer, until it dies or calls the result. Ends what earlier writers left running. */
export async function lockRun(directory: string, tag?: string, signal?: AbortSignal): Promise<() => void> {
  for (const deadline = Date.now() + UNWIND_MS; ; await sleep(POLL_MS)) {
    signal?.throwIfAborted();
    const claims = claimsOf(directory);
    const { file: lastFile = '0.json', claim: last } = claims.at(-1) ?? {};
    if (last && isHeld(lastFile, last)) {
      if (last.host === hostname() && !isRunning(last.parent) && Date.now() < deadline) continue;
      throw infrastructure(
        `The run in ${directory} is in use by process ${last.process.pid} on ${last.host}.`,
        'Wait for it, or stop it. `harness status` says what it is doing.',
      );
    }
    const file = path.join(directory, 'locks', `${parseInt(path.basename(lastFile)) + 1}.json`);
    const release = claim(file, tag);
    if (!release) continue;
    // A holder that has released its claim may live on, as a resident.
    const dead = claims
      .flatMap((earlier) => earlier.claim ?? [])
      .filter((each) => !each.released || !isRunning(each.process));
    await killOrphans(dead.flatMap((each) => each.tag ?? []));
    return release;
  }
}

/** Returns undefined if another process was quicker. */
function claim(file: string, tag: string | undefined): (() => void) | undefined {
  const own = { host: hostname(), process: identityOf(process.pid), parent: identityOf(process.ppid), tag };
  const write = (target: string, released: boolean): void =>
    writeFileAtomic.sync(target, `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...own, released })}\n`, {
      fsync: false,
    });
  const draft = `${file}.${process.pid}.draft`;
  mkdirSync(path.dirname(file), { recursive: true });
  write(draft, false);
  try {
    // A link appears whole, and fails if the name is taken.
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return undefined;
    throw error;
  } finally {
    rmSync(draft);
  }
  const touching = setInterval(() => bestEffort(() => utimesSync(file, new Date(), new Date())), TOUCH_MS).unref();
  return () => {
    clearInterval(touching);
    bestEffort(() => write(file, true));
  };
}

/** Ends the processes, and removes the scratch folders, of writers that have died. */
export async function killOrphans(tags: string[]): Promise<void> {
  for (const tag of tags) {
    await new ProcessTree(tag).end();
    await removeScratchOf(tag);
  }
}
