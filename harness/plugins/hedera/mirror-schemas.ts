import { z } from 'zod';

// The parts of the mirror node's replies that we read.
const timestamp = z.string().regex(/^\d+(\.\d{1,9})?$/);
const optionalText = z.string().nullish();
/** An amount past 2^53 arrives as a bigint. */
const amount = z.union([z.int(), z.bigint()]).transform(BigInt);
const transfer = z.object({ account: optionalText, amount, is_approval: z.boolean().nullish() });

export const accountSchema = z.object({
  evm_address: z.string().nullish(),
  account: z.string(),
  deleted: z.boolean().nullish(),
  balance: z.object({ balance: amount }),
  key: z.object({ _type: z.string(), key: z.string() }).nullable(),
});

export const transactionSchema = z.object({
  transaction_id: z.string(),
  consensus_timestamp: timestamp,
  name: z.string(),
  result: z.string(),
  nonce: z.number(),
  entity_id: optionalText,
  charged_tx_fee: amount,
  transfers: z.array(transfer).default([]),
  token_transfers: z.array(transfer.extend({ token_id: optionalText })).default([]),
});

export const contractResultSchema = z.object({
  timestamp,
  result: z.string(),
  contract_id: optionalText,
  created_contract_ids: z.array(optionalText).nullish(),
  amount: amount.nullish(),
  function_parameters: optionalText,
  call_result: optionalText,
  error_message: optionalText,
});

const logSchema = z.object({ contract_id: optionalText, topics: z.array(z.string()), data: optionalText });
export const contractLogsSchema = z.object({ logs: z.array(logSchema).default([]) });

export const topicMessageSchema = z.object({
  consensus_timestamp: timestamp,
  message: z.string(),
  chunk_info: z
    .object({
      number: z.number(),
      total: z.number(),
      initial_transaction_id: z.object({ account_id: optionalText, transaction_valid_start: optionalText }).nullish(),
    })
    .nullish(),
});

export const blocksSchema = z.object({ blocks: z.array(z.object({ timestamp: z.object({ to: timestamp }) })) });
export const pageSchema = z.looseObject({ links: z.object({ next: optionalText }).optional() });

export type MirrorAccount = z.output<typeof accountSchema>;
export type MirrorTransaction = z.output<typeof transactionSchema>;
export type ContractResult = z.output<typeof contractResultSchema>;
export type TopicMessage = z.output<typeof topicMessageSchema>;
export type ContractLog = z.output<typeof logSchema>;
