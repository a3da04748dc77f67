import { describeRevert } from '../../solidity.js';
import type { CallResult } from '../evm/machine.js';

/** The codes are those of Hedera's own relay. */
export const CODES = {
  reverted: 3,
  refused: -32000,
  notFound: -32001,
  gasTooLow: -32003,
  rangeTooLong: -32004,
  gasTooHigh: -32005,
  notInBatch: -32007,
  priceTooLow: -32009,
  noFromBlock: -32011,
  oversized: -32201,
  batchTooLong: -32203,
  invalidRequest: -32600,
  noSuchMethod: -32601,
  invalidParameter: -32602,
  internal: -32603,
  unparsable: -32700,
  invalidRange: -39013,
} as const;

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: string,
  ) {
    super(message);
  }
}

export function refuseIf(isWrong: unknown, code: number, message: string): void {
  if (isWrong) throw new RpcError(code, message);
}

export function failureOf({ status, output }: CallResult): RpcError {
  const reason = status === 'CONTRACT_REVERT_EXECUTED' ? describeRevert(output) : status;
  return new RpcError(CODES.reverted, reason ? `execution reverted: ${reason}` : 'execution reverted', output);
}
