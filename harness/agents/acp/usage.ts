import { z } from 'zod';
import { UNKNOWN_USAGE, type Usage } from '../../model/usage.js';

const tokens = z.number().nonnegative();

/** The protocol's own field for a turn's tokens, which it still marks as unstable. */
export const reportedTokensSchema = z.object({
  totalTokens: tokens,
  inputTokens: tokens,
  outputTokens: tokens,
  thoughtTokens: tokens.nullish(),
  cachedReadTokens: tokens.nullish(),
  cachedWriteTokens: tokens.nullish(),
});

export type ReportedTokens = z.output<typeof reportedTokensSchema>;

/** Agents differ on whether input includes the cache, and output the thoughts. The remainder of the total shows which. */
export function usageOf(reported: ReportedTokens | undefined, agentName: string | undefined): Usage {
  if (!reported?.totalTokens) return UNKNOWN_USAGE;
  const { totalTokens, inputTokens, outputTokens } = reported;
  const cache = (reported.cachedReadTokens ?? 0) + (reported.cachedWriteTokens ?? 0);
  const thoughts = reported.thoughtTokens ?? 0;
  const rest = totalTokens - inputTokens - outputTokens;
  const separateCache = rest === cache || rest === cache + thoughts ? cache : 0;
  // Gemini CLI leaves thoughts out of its total as well.
  const separateThoughts = rest - separateCache === thoughts || agentName === 'gemini-cli' ? thoughts : 0;
  return {
    ...UNKNOWN_USAGE,
    inputTokens: inputTokens + separateCache,
    cachedTokens: reported.cachedReadTokens ?? null,
    outputTokens: outputTokens + separateThoughts,
  };
}

/** The protocol reports a session's whole cost. */
export function costSince(before: number | null, now: number | null): number | null {
  if (before === null || now === null) return null;
  // An agent that counts from its own start reports less than the last turn did.
  return now >= before ? now - before : now;
}
