import { z } from 'zod';

// Apart from check.ts, so that a suite's worker need not load zod.
export const outcomeSchema = z.object({
  id: z.string(),
  status: z.enum(['pass', 'advisory', 'fail', 'flaky', 'not-run']),
  durationMs: z.number(),
  message: z.string().optional(),
  details: z.string().optional(),
  /** Stands for `details` in a prompt, where those would give a hidden check away. */
  detailsForAgent: z.string().optional(),
  /** What is weak about a pass. */
  warning: z.string().optional(),
  /** A failure that no change to the app could fix. */
  beyondRepair: z.boolean().optional(),
  attachments: z.array(z.object({ name: z.string(), path: z.string() })).optional(),
});
