import { ZeroAddress } from 'ethers/constants';
import { toBeHex } from 'ethers/utils';
import { z } from 'zod';
import { describeRevert } from '../../solidity.js';
import { MAX_GAS } from '../evm/constants.js';
import type { Ledger } from '../ledger.js';
import { address, data } from '../relay/parameters.js';
import { notSimulated } from '../state.js';
import { errorReply, type RestReply } from './reply.js';

const prefixed = (schema: z.ZodType<string>): z.ZodType<string | null | undefined> =>
  z.preprocess((raw) => (typeof raw === 'string' ? raw.replace(/^(0x)?/, '0x') : raw), schema).nullish();

const requestSchema = z.object({
  from: prefixed(address),
  to: prefixed(address),
  data: prefixed(data),
  value: z.int().min(0).nullish(),
  estimate: z.boolean().nullish(),
  gas: z.int().min(21_000).max(Number(MAX_GAS)).nullish(),
  block: z.string().nullish(),
});

/** `POST /contracts/call`. Unlike the relay's, its value is in tinybars. */
export async function answerCall(ledger: Ledger, body: unknown): Promise<RestReply> {
  const { data: request, error } = requestSchema.safeParse(body);
  if (!request) return errorReply(400, `Invalid parameter: ${error.issues[0]?.path.join('.')}`);
  const { from, to, value, estimate, block } = request;
  if (block && !['latest', 'pending', 'safe', 'finalized'].includes(block))
    notSimulated('The state of an earlier block');
  const gas = BigInt(request.gas ?? MAX_GAS);
  const call = { from: from ?? ZeroAddress, to, data: request.data ?? '0x', value: BigInt(value ?? 0), gas };
  const { status, output, gasUsed } = await (estimate
    ? ledger.estimate(call)
    : (await ledger.machine()).simulate(call));
  if (status === 'SUCCESS') return { status: 200, body: { result: estimate ? toBeHex(gasUsed) : output } };
  return errorReply(400, status, { detail: describeRevert(output), data: output === '0x' ? undefined : output });
}
