import { z } from 'zod';

/** What the child that runs the user's Vitest files is told, and what it answers. */
export const vitestJobSchema = z.object({
  files: z.array(z.string()),
  /** Absent while the tests are only listed. */
  workspace: z.string().optional(),
  report: z.string(),
});

export const vitestReportSchema = z.object({
  tests: z.array(
    z.object({
      file: z.string(),
      line: z.number(),
      title: z.string(),
      state: z.enum(['passed', 'failed', 'skipped']),
      durationMs: z.number(),
      errors: z.array(z.string()),
    }),
  ),
  /** Errors outside any test. One with no file belongs to them all. */
  errors: z.array(z.object({ file: z.string().optional(), text: z.string() })),
});

export type VitestJob = z.output<typeof vitestJobSchema>;
export type VitestReport = z.output<typeof vitestReportSchema>;
