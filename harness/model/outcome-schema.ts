import { z } from 'zod';

const status = z.enum(['pass', 'advisory', 'fail', 'flaky', 'not-run']);

// Apart from check.ts, so that a suite's worker need not load zod.
export const outcomeSchema = z.object({
  id: z.string(),
  status,
  /** What the check gave on the starting tree, if it was run there. */
  before: z.enum(['pass', 'fail', 'absent']).optional(),
  /** It both failed and passed, and its repeats showed that the change is not to blame. */
  isFlaky: z.boolean().optional(),
  durationMs: z.number(),
  message: z.string().optional(),
  details: z.string().optional(),
  /** Stands for `details` in a prompt, where those would give a hidden check away. */
  detailsForAgent: z.string().optional(),
  /** What else was seen while it failed, by title: the page, its failed requests, the server's output. */
  diagnostics: z.record(z.string(), z.string()).optional(),
  /** When it used the app's server, in ms since 1970. It is not stored. */
  period: z.object({ from: z.number(), to: z.number() }).optional(),
  /** What a failure gave when its tier tried it again at once. It is not stored. */
  secondTry: status.optional(),
  /** What is weak about a pass. */
  warning: z.string().optional(),
  /** A pass that the harness could not confirm, which counts only once a person has approved it. */
  needsApproval: z.boolean().optional(),
  /** A failure that no change to the app could fix. */
  beyondRepair: z.boolean().optional(),
  /** What a stand-in lacked while it failed. */
  cannotVerify: z.string().optional(),
  attachments: z
    .array(z.object({ name: z.string(), path: z.string(), showsSecret: z.boolean().optional() }))
    .optional(),
});
