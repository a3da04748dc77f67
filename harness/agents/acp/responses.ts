import { z } from 'zod';
import { reportedTokensSchema } from './usage.js';

// The SDK validates an agent's requests and notifications, but not its responses.

export const initializedSchema = z.object({
  protocolVersion: z.number(),
  agentInfo: z.object({ name: z.string() }).nullish(),
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      mcpCapabilities: z.object({ http: z.boolean().nullish() }).nullish(),
    })
    .nullish(),
});

export const loadedSessionSchema = z.object({
  configOptions: z.array(z.object({ id: z.string(), category: z.string().nullish() })).nullish(),
  /** The earlier way to offer models, which Gemini CLI still uses. */
  models: z.unknown().optional(),
  _meta: z
    .object({ piAcp: z.object({ startupInfo: z.string() }) })
    .optional()
    .catch(undefined),
});

export const newSessionSchema = loadedSessionSchema.extend({ sessionId: z.string() });

export const promptedSchema = z.object({
  stopReason: z.string(),
  usage: reportedTokensSchema.optional().catch(undefined),
});

export type Initialized = z.output<typeof initializedSchema>;
export type OpenSession = z.output<typeof newSessionSchema>;
export type Prompted = z.output<typeof promptedSchema>;
