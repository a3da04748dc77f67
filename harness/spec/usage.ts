import { z } from 'zod';

const amount = z.number().nullable();

/** What an agent used. `null` is unknown, which is never the same as 0. */
export const usageSchema = z.object({
  /** All input, the cached part included. */
  inputTokens: amount,
  /** The part of the input that was read from the provider's cache. */
  cachedTokens: amount,
  /** All output, reasoning included. */
  outputTokens: amount,
  /** Calls to the model. */
  steps: amount,
  costUsd: amount,
});

export type Usage = z.output<typeof usageSchema>;

export const UNKNOWN_USAGE: Usage = {
  inputTokens: null,
  cachedTokens: null,
  outputTokens: null,
  steps: null,
  costUsd: null,
};
export const NOTHING_USED: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, steps: 0, costUsd: 0 };
