import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';
import { fileDigest, type DiskEntry } from './disk.js';
import { without, type Environment } from './environment.js';
import { bestEffort, readJson } from './errors.js';
import { sha256 } from './sha256.js';

type Kind = 'commands' | 'copies' | 'hooks' | 'logins' | 'promotions' | 'residents' | 'sandboxes' | 'seeds' | 'tests';

export interface CacheEntry<Value> {
  read(): Value | undefined;
  write(value: Value): void;
  delete(): void;
}

/** These differ from one invocation or run to the next, and steer no build. */
const INCIDENTAL =
  /^(_|PWD|OLDPWD|SHLVL|GIT_CEILING_DIRECTORIES|NEXT_PRIVATE_OUTPUT_TRACE_ROOT|HARNESS_PROCESS_TAGS|HARNESS_PYTHON_COPY)$/;

/** The user's cache. It is in no project, so nothing that a workspace holds can pose as an entry. */
export function cacheFolder(env: Environment, kind: Kind): string {
  return path.resolve(env.XDG_CACHE_HOME || path.join(env.HOME || homedir(), '.cache'), 'vitest-harness', kind);
}

/** A cache that cannot be read or written only costs time. */
export function cacheEntry<Value>(
  env: Environment,
  kind: Kind,
  key: unknown,
  schema: z.ZodType<Value>,
): CacheEntry<Value> {
  const file = path.join(cacheFolder(env, kind), `${digestOf(key)}.json`);
  return {
    read: () => bestEffort(() => readJson(file, schema)),
    write: (value) =>
      bestEffort(() => {
        mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
        writeFileAtomic.sync(file, JSON.stringify(value), { fsync: false });
      }),
    delete: () => bestEffort(() => rmSync(file)),
  };
}

export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}

/**
 * The rule for staleness: what is kept holds while the files that it depends on have the same fingerprint. A file
 * counts by its stamp, which any write changes. One for which `readFrom` gives a path counts by its mode and content.
 */
export function fingerprintOf(
  entries: Iterable<[file: string, entry: DiskEntry | undefined]>,
  readFrom: (file: string, entry: DiskEntry) => string | undefined = () => undefined,
): string {
  return digestOf(
    Array.from(entries, ([file, entry]) => {
      const target = (entry?.kind === 'file' || entry?.kind === 'link') && readFrom(file, entry);
      if (!target) return [file, entry?.stamp];
      return [file, entry.mode, entry.kind === 'link' && entry.stamp, fileDigest(target)];
    }),
  );
}

/** All but files that a command's result may depend on, as far as the harness can see. */
export function environmentKey(env: Environment): unknown {
  const variables = Object.entries(without(env, (name) => INCIDENTAL.test(name) || env[name] === undefined));
  return [process.version, process.platform, process.arch, variables.toSorted(([a], [b]) => (a < b ? -1 : 1))];
}
