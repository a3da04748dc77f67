import { z } from 'zod';
import { validationSchema } from '../spec/results.js';
import { NETWORKS } from '../spec/schemas/chain.js';
import { usageSchema } from '../spec/usage.js';

export const FORMAT_VERSION = 1;

export const endingSchema = z.object({
  kind: z.enum(['passed', 'failed', 'bad-spec', 'infrastructure', 'blocked', 'cancelled']),
  /** Why the run ended without a verdict from its checks. */
  message: z.string().optional(),
});

const auditFindingSchema = z.object({
  id: z.string(),
  message: z.string(),
  evidence: z.string(),
  path: z.string().optional(),
});
const roleSchema = z.enum(['generator', 'judge']);

const bodySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('run-started'),
    mode: z.enum(['run', 'validate']),
    specPath: z.string(),
    runDirectory: z.string(),
    workspace: z.string(),
    maxAttempts: z.number(),
    checkIds: z.array(z.string()),
  }),
  z.object({
    type: z.literal('seeded'),
    repo: z.string(),
    ref: z.string().nullable(),
    commit: z.string().nullable(),
    /** The commit of the workspace as the agent first gets it. */
    baseCommit: z.string(),
  }),
  z.object({ type: z.literal('turn-started'), promptFile: z.string() }),
  z.object({
    type: z.literal('agent-used'),
    role: roleSchema,
    provider: z.string(),
    model: z.string().optional(),
    usage: usageSchema,
    log: z.string(),
    /** Null where the agent's output had no events to audit. */
    findings: z.array(auditFindingSchema).nullable(),
  }),
  z.object({
    type: z.literal('turn-finished'),
    session: z.object({ id: z.string(), totals: usageSchema.optional() }).optional(),
    lastWords: z.string(),
    commit: z.string(),
    changed: z.boolean(),
    ending: z.enum(['finished', 'crashed', 'stopped']),
    summary: z.string(),
    exitCode: z.number().nullable(),
    durationMs: z.number(),
    /** The agent's reason for giving up. */
    blocked: z.string().optional(),
  }),
  z.object({ type: z.literal('checked'), validation: validationSchema, repairPrompt: z.string().optional() }),
  z.object({ type: z.literal('chain-opened'), network: z.enum(NETWORKS) }),
  z.object({
    type: z.literal('signer-funded'),
    signer: z.object({ accountId: z.string(), evmAddress: z.string(), explorerUrl: z.string().optional() }),
  }),
  z.object({
    type: z.literal('chain-closed'),
    sweep: z.object({ state: z.enum(['deleted', 'emptied', 'gone', 'kept']), message: z.string() }).optional(),
  }),
  z.object({ type: z.literal('warning'), message: z.string() }),
  z.object({ type: z.literal('run-finished'), ending: endingSchema }),
]);

const keySchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  at: z.string(),
  spec: z.string(),
  trial: z.number(),
  increment: z.number(),
  cycle: z.number(),
  /** 0 before the first turn, and throughout `validate`. */
  attempt: z.number(),
});

export const eventSchema = z.intersection(keySchema, bodySchema);

export type AuditFinding = z.output<typeof auditFindingSchema>;
export type Role = z.output<typeof roleSchema>;
export type Ending = z.output<typeof endingSchema>;
export type EventKey = Omit<z.output<typeof keySchema>, 'formatVersion' | 'at'>;
export type EventBody = z.output<typeof bodySchema>;
export type RunEvent = z.output<typeof eventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

export const EXIT_CODES: Record<Ending['kind'], number> = {
  passed: 0,
  failed: 1,
  'bad-spec': 2,
  infrastructure: 3,
  blocked: 4,
  cancelled: 130,
};
