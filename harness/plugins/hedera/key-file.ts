import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import type { Environment } from '../../system/environment.js';
import { readJson } from '../../system/errors.js';
import { identitySchema } from '../../system/process-identity.js';
import { networkSchema } from './network.js';

const signerRecordSchema = z.object({
  formatVersion: z.literal(1),
  key: z.string().regex(/^[\da-f]{64}$/),
  evmAddress: z.string().regex(/^0x[\da-f]{40}$/),
  /** Absent until the account is known to exist. */
  accountId: z.string().optional(),
  createdAt: z.iso.datetime(),
  network: networkSchema,
  operator: z.object({ accountId: z.string(), accountIdEnv: z.string(), privateKeyEnv: z.string() }),
  sweepBack: z.boolean(),
  mirrorTimeoutMs: z.number(),
  /** The project, whose SDK a later sweep uses. */
  root: z.string(),
  owner: identitySchema,
});

/** All that it takes to get a signer's HBAR back, except the operator's key. */
export type SignerRecord = z.output<typeof signerRecordSchema>;

/** Not under `runs/`, which is next to the agent, gets uploaded from CI, and is often deleted. */
export function signersFolder(env: Environment): string {
  const state = env.XDG_STATE_HOME || path.join(env.HOME || homedir(), '.local', 'state');
  return path.resolve(state, 'vitest-harness', 'signers');
}

export function keyFiles(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.json')).map((name) => path.join(folder, name));
}

export function writeKeyFile(file: string, record: SignerRecord): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, `${JSON.stringify(record, null, 2)}\n`, { mode: 0o600 });
}

/** Returns undefined if it cannot be read. The parser's error would quote the key. */
export function readKeyFile(file: string): SignerRecord | undefined {
  return readJson(file, signerRecordSchema);
}
