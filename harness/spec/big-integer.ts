/** A whole number that a double would round, such as a 64-bit id. It is plain data, so that a job can carry it. */
export interface BigInteger {
  $digits: string;
}

/** Gives nothing for a numeral that is no such number. */
export function bigIntegerOf(numeral: string): BigInteger | undefined {
  return /^-?\d+$/.test(numeral) && !Number.isSafeInteger(Number(numeral)) ? { $digits: numeral } : undefined;
}

export function isBigInteger(value: unknown): value is BigInteger {
  return typeof value === 'object' && value !== null && '$digits' in value;
}
