import type { Budget } from '../spec/schemas/budget.js';
import { totalUsage, type Usage } from '../model/usage.js';
import { duration } from '../system/text.js';

function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return (inputTokens ?? 0) + (outputTokens ?? 0);
}

/** The cap that what is known to be spent has reached, as words that follow "reached". */
export function capReached(budget: Budget, spent: Usage[], elapsedMs: number): string | undefined {
  const sum = (amountOf: (usage: Usage) => number): number =>
    spent.reduce((total, usage) => total + amountOf(usage), 0);
  if (sum(tokensOf) >= (budget.tokens ?? Infinity)) return `the budget of ${budget.tokens} tokens`;
  if (sum(({ costUsd }) => costUsd ?? 0) >= (budget.costUsd ?? Infinity)) return `the budget of $${budget.costUsd}`;
  if (elapsedMs >= (budget.wallTimeMs ?? Infinity)) return `the budget of ${duration(budget.wallTimeMs ?? 0)}`;
  return undefined;
}

/** Why no further turn may start. A cap on a figure that the agent did not report cannot be kept, so it stops the run too. */
export function whyNoMoreTurns(budget: Budget, spent: Usage[], elapsedMs: number): string | undefined {
  const cap = capReached(budget, spent, elapsedMs);
  if (cap) return `The run has reached ${cap}.`;
  const { inputTokens, outputTokens, costUsd } = totalUsage(spent);
  const blind = (key: string): string =>
    `The agent did not report what "budget.${key}" caps, so no further turn was started.`;
  if (budget.tokens !== undefined && (inputTokens === null || outputTokens === null)) return blind('tokens');
  return budget.costUsd !== undefined && costUsd === null ? blind('costUsd') : undefined;
}
