import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { usageSchema } from '../model/usage.js';
import { readJson } from '../system/errors.js';
import { endingSchema, FORMAT_VERSION } from './events.js';

const STATUS_FILE = 'status.json';

const statusSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  specName: z.string(),
  pid: z.number(),
  phase: z.enum(['starting', 'seeding', 'generating', 'repairing', 'checking', 'clean room', 'delivering', 'finished']),
  activity: z.string(),
  cycle: z.number(),
  increment: z.number(),
  attempt: z.number(),
  /** The number of the last attempt that the budget allows. */
  maxAttempts: z.number(),
  /** Of the turn under way, so that a crash does not lose it. */
  turnUsage: usageSchema.optional(),
  startedAt: z.string().optional(),
  /** The latest change of phase or activity. */
  updatedAt: z.string(),
  heartbeatAt: z.string(),
  finishedAt: z.string().optional(),
  passed: z.boolean().optional(),
  /** Whether Tier 3 passed, if it ran. */
  evaluationPassed: z.boolean().optional(),
  ending: endingSchema.shape.kind.optional(),
});

export type Status = z.output<typeof statusSchema>;

export function writeStatus(directory: string, status: Status): void {
  writeFileAtomic.sync(path.join(directory, STATUS_FILE), `${JSON.stringify(status, null, 2)}\n`, { fsync: false });
}

/** It is never synced, so after a power cut it may be missing or empty. */
export function readStatus(directory: string): Status | undefined {
  return readJson(path.join(directory, STATUS_FILE), statusSchema);
}
