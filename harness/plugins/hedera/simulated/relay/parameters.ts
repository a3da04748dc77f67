import { ZeroAddress } from 'ethers/constants';
import { z } from 'zod';
import { WEIBARS_IN_TINYBAR } from '../../units.js';
import { MAX_GAS } from '../evm/constants.js';

const MAX_TOPICS = 100;

const hexOf = (pattern: RegExp): z.ZodType<string> => z.string().toLowerCase().regex(pattern);

export const address = hexOf(/^0x[\da-f]{40}$/);
export const hash = hexOf(/^0x[\da-f]{64}$/);
export const data = hexOf(/^0x([\da-f]{2})*$/);
export const quantity = hexOf(/^0x[\da-f]{1,64}$/).transform(BigInt);

/** A number, a hash, or undefined for the latest block. */
export const blockName = z
  .union([
    z.enum(['latest', 'pending', 'safe', 'finalized']).transform(() => undefined),
    z.literal('earliest').transform(() => 0),
    hash,
    quantity.transform(Number),
    z.object({ blockNumber: quantity }).transform(({ blockNumber }) => Number(blockNumber)),
    z.object({ blockHash: hash }).transform(({ blockHash }) => blockHash),
  ])
  .nullish();

export const call = z
  .object({
    from: address.nullish(),
    to: address.nullish(),
    data: data.nullish(),
    input: data.nullish(),
    value: quantity.nullish(),
    gas: quantity.nullish(),
  })
  .transform(({ from, to, input, value, gas, ...rest }) => ({
    from: from ?? ZeroAddress,
    to,
    data: input ?? rest.data ?? '0x',
    value: (value ?? 0n) / WEIBARS_IN_TINYBAR,
    gas: gas && gas < MAX_GAS ? gas : MAX_GAS,
  }));

const anyOf = (item: z.ZodType<string>): z.ZodType<string[]> =>
  z
    .union([z.array(item), item])
    .nullish()
    .transform((value) => [value ?? []].flat());

export const logFilter = z.object({
  fromBlock: blockName,
  toBlock: blockName,
  blockHash: hash.nullish(),
  address: anyOf(address),
  topics: z.array(anyOf(hash).refine((topics) => topics.length <= MAX_TOPICS)).nullish(),
});

export type BlockName = z.output<typeof blockName>;
export type LogFilter = z.output<typeof logFilter>;
