import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';

const incrementSchema = z.object({
  /** The PRD's path from the project's root, by which the increment is known from cycle to cycle. */
  file: z.string(),
  title: z.string(),
  /** Of all that the agent is asked for in it. */
  digest: z.string(),
});

const policySchema = z.object({
  budget: z.object({
    tokens: z.number().optional(),
    costUsd: z.number().optional(),
    wallTimeMs: z.number().optional(),
  }),
  rollback: z.boolean(),
  humanGate: z.boolean(),
  /** Whether each increment has a guard pass. */
  guards: z.literal(true).optional(),
  escalation: z.object({ after: z.number(), action: z.enum(['switch', 'stop', 'warn']) }).optional(),
});

/** What a process set out to do with a run. With it, the log alone says what comes next. */
export const planSchema = z.object({
  mode: z.enum(['run', 'validate']),
  specPath: z.string(),
  runDirectory: z.string(),
  workspace: z.string(),
  /** For each increment, in each cycle. */
  maxAttempts: z.number(),
  checkIds: z.array(z.string()),
  /** The tier of each check that a plugin planned, by the check's id. */
  pluginTiers: z.record(z.string(), z.string()).optional(),
  /** Set for a version 3 recipe, whose scripts know Tier 3's findings as `eval`. */
  judgeCategory: z.string().optional(),
  /** What each assertion and request says, by its check's id. */
  statements: z.record(z.string(), z.string()).optional(),
  /** A verdict says nothing about checks with another digest. */
  checksDigest: z.string(),
  increments: z.array(incrementSchema),
  policy: policySchema,
  /** What `validate --base` compares. Such a run has no turn. */
  branch: z
    .object({ base: z.string(), ref: z.string().optional(), mergeBase: z.string(), head: z.string() })
    .optional(),
  risk: z.string().optional(),
  definitionOfDone: z.array(z.string()),
  /** The arguments of `harness run` that repeat it. */
  args: z.array(z.string()),
});

export type Increment = z.output<typeof incrementSchema>;
export type Plan = z.output<typeof planSchema>;

export const EMPTY_PLAN: Plan = {
  mode: 'run',
  specPath: '',
  runDirectory: '',
  workspace: '',
  maxAttempts: 0,
  checkIds: [],
  checksDigest: '',
  increments: [],
  policy: { budget: {}, rollback: false, humanGate: false },
  definitionOfDone: [],
  args: [],
};

/** Marks a digest as made in today's way. */
export const DIGEST_PREFIX = 'v2:';

/** A digest with no prefix was stored by an earlier release, and cannot be made again. */
export function isRetiredDigest(digest: string): boolean {
  return /^[\da-f]{64}$/.test(digest);
}

export function haveSameBrief(...plans: [Plan, Plan]): boolean {
  const [first, second] = plans.map(({ increments }) => increments.map(({ file, digest }) => [file, digest]));
  return isDeepStrictEqual(first, second);
}

/** Where the stored digest is a retired one, the rest of the plan decides. That is too little to reuse a verdict on. */
export function haveSameChecks(stored: Plan, now: Plan): boolean {
  if (!isRetiredDigest(stored.checksDigest)) return stored.checksDigest === now.checksDigest;
  // The harness's own checks differ from release to release.
  const idsOf = ({ checkIds }: Plan): string[] => checkIds.filter((id) => !id.startsWith('harness:')).toSorted();
  return haveSameBrief(stored, now) && isDeepStrictEqual(idsOf(stored), idsOf(now));
}
