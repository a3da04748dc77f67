import { parse, stringify } from 'lossless-json';
import { bigIntegerOf, isBigInteger, type BigInteger } from '../../spec/big-integer.js';

export function parseJson(text: string): unknown {
  return parse(text, undefined, {
    parseNumber: (numeral) => bigIntegerOf(numeral) ?? Number(numeral),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

export function toJson(value: unknown): string {
  const digits = { test: isBigInteger, stringify: (big: unknown): string => (big as BigInteger).$digits };
  return stringify(value, undefined, undefined, [digits])!;
}
