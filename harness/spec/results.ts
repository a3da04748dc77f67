import { z } from 'zod';
import { outcomeSchema } from './check.js';

/** The two shapes that hedera-harness's `report.json` has beside its findings. */
const commandResultSchema = z.object({
  name: z.string(),
  command: z.string(),
  args: z.array(z.string()),
  exitCode: z.number().nullable(),
  signal: z.string().nullable(),
  timedOut: z.boolean(),
  durationMs: z.number(),
  /** The lines worth reading, of both streams in their order. */
  stdout: z.string(),
  stderr: z.string(),
  skipped: z.boolean(),
  log: z.string().optional(),
});

export const routeResultSchema = z.object({
  name: z.string(),
  path: z.string(),
  statusCode: z.number().nullable(),
  rendered: z.boolean(),
  consoleErrors: z.array(z.string()),
  forbiddenTextFound: z.array(z.string()),
  durationMs: z.number(),
});

const playwrightGateSchema = z.object({
  passed: z.boolean(),
  configPath: z.string(),
  serverUrl: z.string(),
  serverCommand: z.string(),
  routes: z.array(routeResultSchema),
  durationMs: z.number(),
});

/** All that one round of checks found. */
export const validationSchema = z.object({
  outcomes: z.array(outcomeSchema),
  commandResults: z.array(commandResultSchema),
  playwrightGate: playwrightGateSchema.optional(),
});

export type CommandResult = z.output<typeof commandResultSchema>;
export type RouteResult = z.output<typeof routeResultSchema>;
export type PlaywrightGate = z.output<typeof playwrightGateSchema>;
export type Validation = z.output<typeof validationSchema>;
