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

/** A sum with an unknown part is unknown. */
export function totalUsage(parts: Usage[]): Usage {
  const sum = (key: keyof Usage): number | null =>
    parts.some((part) => part[key] === null) ? null : parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  return {
    inputTokens: sum('inputTokens'),
    cachedTokens: sum('cachedTokens'),
    outputTokens: sum('outputTokens'),
    steps: sum('steps'),
    costUsd: sum('costUsd'),
  };
}

export function describeUsage({ inputTokens, cachedTokens, outputTokens, steps, costUsd }: Usage): string {
  const amountOf = (value: number | null): string => value?.toLocaleString('en-US') ?? 'unknown';
  return `input ${amountOf(inputTokens)} (cached ${amountOf(cachedTokens)}), output ${amountOf(outputTokens)}, steps ${amountOf(steps)}, cost ${describeCost(costUsd)}`;
}

export function describeCost(costUsd: number | null): string {
  return costUsd === null ? 'unknown' : `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.1 ? 4 : 2)}`;
}

export function totalTokens({ inputTokens, outputTokens }: Usage): number | null {
  return inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens;
}
