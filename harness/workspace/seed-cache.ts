import { randomUUID } from 'node:crypto';
import {
  constants,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Defect } from '../model/check.js';
import type { SetupCommand } from '../spec/schemas/commands.js';
import { cacheFolder, digestOf, environmentKey, fingerprintOf } from '../system/cache.js';
import { readDisk, type Disk } from '../system/disk.js';
import { bestEffort, readJson, unlessMissing } from '../system/errors.js';
import { isInside, remove } from '../system/scratch.js';
import type { ProcessHost } from './fetch-tree.js';
import { runPreflight } from './seed.js';

/** An install with no lockfile gives other packages as time passes. */
const MAX_AGE_MS = 24 * 60 * 60_000;
const MAX_ENTRIES = 4;
const MAX_FILE_BYTES = 400 * 1024 * 1024;

const sealSchema = z.object({ formatVersion: z.literal(1), stamps: z.string() });

/** Gives a new workspace the state after preflight: a copy of the last time's if all is the same, or else by running it. */
export async function preflightOnce(
  commands: SetupCommand[],
  workspace: string,
  host: ProcessHost,
): Promise<Defect | undefined> {
  const folder = cacheFolder(host.env, 'seeds');
  const seed = diskOf(workspace);
  const contents = fingerprintOf(seed, (file) => path.join(workspace, file));
  const entry = path.join(folder, digestOf([commands, environmentKey(host.env), contents]));
  if (await restore(entry, workspace)) {
    writeFileSync(host.log, `Preflight was not run: its result was copied from ${entry}.\n`, { flag: 'a' });
    return undefined;
  }
  const defect = await runPreflight(commands, workspace, host);
  const prepared = diskOf(workspace);
  // A preflight that writes nothing here is run for something else, which no copy has.
  if (!defect && fingerprintOf(prepared) !== fingerprintOf(seed) && isPortable(workspace, prepared, host))
    await store(workspace, prepared, entry).catch(() => {});
  return defect;
}

function diskOf(folder: string): Disk {
  return readDisk(folder, (file) => file === '.git');
}

/** A copy must not lead back to this run, as a Python environment's scripts would, nor keep a secret. */
function isPortable(workspace: string, disk: Disk, { redactor }: ProcessHost): boolean {
  const run = path.dirname(workspace);
  return [...disk].every(([file, { kind, size }]) => {
    const target = path.join(workspace, file);
    if (kind === 'link') {
      const link = readlinkSync(target);
      return !path.isAbsolute(link) && isInside(workspace, path.resolve(target, '..', link));
    }
    if (kind !== 'file') return kind === 'folder';
    const bytes = size <= MAX_FILE_BYTES && bestEffort(() => readFileSync(target));
    return bytes && !bytes.includes(run) && !redactor.findsIn(bytes);
  });
}

/** By reflink where the disk has that. Never by hard link, through which one run could alter another. */
function copy(from: string, disk: Disk, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const [file, { kind, mode }] of disk) {
    if (kind === 'folder') mkdirSync(`${to}/${file}`, { mode: mode | 0o700 });
    else if (kind === 'link') symlinkSync(readlinkSync(`${from}/${file}`), `${to}/${file}`);
    else copyFileSync(`${from}/${file}`, `${to}/${file}`, constants.COPYFILE_FICLONE);
  }
}

async function store(workspace: string, disk: Disk, entry: string): Promise<void> {
  const folder = path.dirname(entry);
  const draft = `${entry}-${randomUUID()}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const entries = readdirSync(folder).map((name) => path.join(folder, name));
  const stale = entries
    .toSorted((a, b) => ageOf(a) - ageOf(b))
    .filter((each, index) => each === entry || index >= MAX_ENTRIES - 1 || ageOf(each) > MAX_AGE_MS);
  await Promise.all(stale.map(remove));
  try {
    copy(workspace, disk, path.join(draft, 'files'));
    const seal = { formatVersion: 1, stamps: fingerprintOf(diskOf(path.join(draft, 'files'))) };
    writeFileSync(path.join(draft, 'seal.json'), JSON.stringify(seal));
    renameSync(draft, entry);
  } finally {
    await remove(draft);
  }
}

/** The workspace is touched only once a whole copy of an unaltered entry lies beside it. */
async function restore(entry: string, workspace: string): Promise<boolean> {
  const [files, draft] = [path.join(entry, 'files'), `${workspace}-from-cache`];
  const seal = bestEffort(() => readJson(path.join(entry, 'seal.json'), sealSchema));
  if (!seal || ageOf(entry) > MAX_AGE_MS) return false;
  const disk = diskOf(files);
  await remove(draft);
  const isCopied = fingerprintOf(disk) === seal.stamps && bestEffort(() => (copy(files, disk, draft), true));
  if (isCopied) {
    unlessMissing(() => renameSync(path.join(workspace, '.git'), path.join(draft, '.git')));
    await remove(workspace);
    renameSync(draft, workspace);
  } else await remove(draft);
  return Boolean(isCopied);
}

function ageOf(entry: string): number {
  return Date.now() - (statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
