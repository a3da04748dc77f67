/** The normal quantile for 95% confidence. */
const Z = 1.959964;

/** Wilson's score interval, which stays accurate for few trials and for rates near 0 or 1. */
export function confidenceInterval(passed: number, trials: number): [low: number, high: number] {
  const centre = passed + Z ** 2 / 2;
  const spread = Z * Math.sqrt((passed * (trials - passed)) / trials + Z ** 2 / 4);
  const bound = (sign: number): number => (centre + sign * spread) / (trials + Z ** 2);
  return [passed === 0 ? 0 : bound(-1), passed === trials ? 1 : bound(1)];
}

/** The chance that `k` trials, drawn without replacement, are all among `some` of them. */
function chanceOfAll(some: number, trials: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, some - drawn) / (trials - drawn);
  return chance;
}

/** The unbiased estimate of the chance that at least one of `k` runs passes. */
export function passAtK(passed: number, trials: number, k: number): number {
  return 1 - chanceOfAll(trials - passed, trials, k);
}

/** The same for all `k` passing. */
export function passAllK(passed: number, trials: number, k: number): number {
  return chanceOfAll(passed, trials, k);
}

export interface Spread {
  mean: number;
  median: number;
  min: number;
  max: number;
}

/** Null if there is no value, or if any is unknown. */
export function spreadOf(values: (number | null)[]): Spread | null {
  const known = values.filter((value) => value !== null).toSorted((a, b) => a - b);
  if (known.length === 0 || known.length < values.length) return null;
  const middle = (known.length - 1) / 2;
  return {
    mean: known.reduce((total, value) => total + value, 0) / known.length,
    median: (known[Math.floor(middle)]! + known[Math.ceil(middle)]!) / 2,
    min: known[0]!,
    max: known.at(-1)!,
  };
}
