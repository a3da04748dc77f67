import { z } from 'zod';
import { reportPartSchema } from '../model/report-part.js';
import { validationSchema } from '../model/results.js';
import { usageSchema } from '../model/usage.js';
import { planSchema } from './plan.js';

export const FORMAT_VERSION = 1;

export const endingSchema = z.object({
  kind: z.enum([
    'passed',
    'failed',
    'bad-spec',
    'infrastructure',
    'blocked',
    'escalated',
    'awaiting-approval',
    'cancelled',
  ]),
  /** Why the run ended without a verdict from its checks. */
  message: z.string().optional(),
});

const auditFindingSchema = z.object({
  id: z.string(),
  message: z.string(),
  evidence: z.string(),
  path: z.string().optional(),
});
const roleSchema = z.enum(['generator', 'judge', 'planner']);
const activitySchema = z.object({ atMs: z.number(), kind: z.enum(['tool-call', 'text']), text: z.string() });
const turnResultSchema = z.object({
  session: z.object({ id: z.string(), totals: usageSchema.optional() }).optional(),
  lastWords: z.string(),
  ending: z.enum(['finished', 'crashed', 'stopped']),
  summary: z.string(),
  exitCode: z.number().nullable(),
  durationMs: z.number(),
});

const guardSchema = z.object({
  id: z.string(),
  statement: z.string(),
  howToVerify: z.string().optional(),
  route: z.string().optional(),
  as: z.string().optional(),
  /** Whether it held on the starting tree, and how. */
  hasHeld: z.boolean().optional(),
  recording: z.string().optional(),
});

const bodySchema = z.discriminatedUnion('type', [
  /** `inProject` has the digests of the increments that the project's history says were delivered. */
  planSchema.extend({ type: z.literal('run-started'), inProject: z.array(z.string()) }),
  /** A process has the run again after it was stopped. One of the next three follows. */
  z.object({ type: z.literal('taken-over') }),
  planSchema.extend({ type: z.literal('cycle-started') }),
  planSchema.extend({ type: z.literal('resumed') }),
  z.object({ type: z.literal('approved'), tree: z.string(), by: z.string() }),
  z.object({
    type: z.literal('seeded'),
    repo: z.string(),
    ref: z.string().nullable(),
    commit: z.string().nullable(),
    /** The commit of the workspace as the agent first gets it. */
    baseCommit: z.string(),
    /** The submodules, which stay as the seed has them in every commit. */
    submodules: z.array(z.string()).optional(),
  }),
  z.object({
    type: z.literal('edits-committed'),
    /** After a kill, the run's own changes cannot be told from the user's. */
    by: z.enum(['user', 'run', 'unknown', 'branch']),
    commit: z.string(),
    tree: z.string(),
    files: z.array(z.string()),
  }),
  z.object({
    type: z.literal('increment-started'),
    file: z.string(),
    digest: z.string(),
    opening: z.enum(['generate', 'continue', 'check']),
    /** As the agent gets them. */
    prd: z.string(),
    contract: z.string().optional(),
  }),
  z.object({
    type: z.literal('turn-started'),
    promptFile: z.string(),
    log: z.string(),
    provider: z.string(),
    model: z.string().optional(),
    /** The workspace as the agent gets it. */
    tree: z.string(),
  }),
  z.object({
    type: z.literal('agent-used'),
    role: roleSchema,
    provider: z.string(),
    model: z.string().optional(),
    /** As the agent reported it. */
    modelUsed: z.string().optional(),
    usage: usageSchema,
    log: z.string(),
    /** Null where the agent's output had no events to audit. */
    findings: z.array(auditFindingSchema).nullable(),
    /** An abort or a crash cut it off, so its usage may be short. */
    interrupted: z.boolean().optional(),
    /** The conversation that its provider cut off. */
    session: turnResultSchema.shape.session,
  }),
  turnResultSchema.extend({ type: z.literal('turn-returned') }),
  turnResultSchema.extend({
    type: z.literal('turn-finished'),
    commit: z.string(),
    changed: z.boolean(),
    /** The first of the files that it changed. */
    files: z.array(z.string()),
    activity: z.array(activitySchema),
    /** The agent's reason for giving up. */
    blocked: z.string().optional(),
    /** The failed assertions that the agent holds to be judged wrongly. */
    disputes: z.array(z.object({ id: z.string(), reason: z.string() })).optional(),
  }),
  z.object({
    type: z.literal('checked'),
    /** Both are absent under `validate`. */
    commit: z.string().optional(),
    tree: z.string().optional(),
    durationMs: z.number(),
    /** Where pages were found or guards planned, these differ from the plan's. */
    checkIds: z.array(z.string()).optional(),
    validation: validationSchema,
    repairPrompt: z.string().optional(),
  }),
  /** The guard pass of the increment with this digest. Its guards are checks from then on. */
  z.object({
    type: z.literal('guarded'),
    digest: z.string(),
    guards: z.array(guardSchema),
    notChecked: z.array(z.string()),
  }),
  z.object({ type: z.literal('rolled-back'), commit: z.string(), discarded: z.string(), broke: z.array(z.string()) }),
  z.object({ type: z.literal('escalated'), provider: z.string().optional(), model: z.string().optional() }),
  z.object({
    type: z.literal('increment-passed'),
    file: z.string(),
    digest: z.string(),
    commit: z.string(),
    /** It changes the original tests, so it is not delivered until a person approves. */
    needsApproval: z.boolean().optional(),
  }),
  z.object({
    type: z.literal('delivered'),
    digest: z.string(),
    commit: z.string(),
    /** Absent unless the seed is the user's project. */
    to: z.object({ branch: z.string(), commit: z.string(), recordings: z.array(z.string()).optional() }).optional(),
  }),
  z.object({ type: z.literal('plugin-reported'), plugin: z.string(), part: reportPartSchema }),
  z.object({ type: z.literal('warning'), message: z.string() }),
  z.object({ type: z.literal('run-finished'), ending: endingSchema, tree: z.string().optional() }),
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
  /** For how long the harness was suspended since the event before. */
  suspendedMs: z.number().optional(),
});

export const eventSchema = z.intersection(keySchema, bodySchema);

export type ActivityEntry = z.output<typeof activitySchema>;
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
  escalated: 4,
  'awaiting-approval': 4,
  cancelled: 130,
};

/** After such an ending a cycle has no verdict, and goes on where it was. */
export function isInterruption({ kind }: Ending): boolean {
  return kind === 'cancelled' || kind === 'infrastructure' || kind === 'bad-spec';
}

/** The keys whose values the harness reads back as they are, such as ids and commits. All other text is redacted. */
export const IDENTIFIER_KEYS = new Set(
  `type kind status before state ending basis mode role by opening action network provider plugin
   id checkIds broke digest checksDigest inProject commit baseCommit discarded tree branch
   file files submodules attachments picture log promptFile specPath runDirectory workspace`.split(/\s+/),
);
