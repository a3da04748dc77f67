import { ZeroAddress, ZeroHash } from 'ethers/constants';
import { toBeHex, toQuantity } from 'ethers/utils';
import { NANOS_IN_SECOND, WEIBARS_IN_TINYBAR } from '../../units.js';
import { blockOf, callsIn, placeOf, type Block, type CallEntry } from '../blocks.js';
import { GAS_PRICE, MAX_GAS } from '../evm/constants.js';
import type { State } from '../state.js';

// The ledger's state in the shapes of Ethereum's JSON-RPC, where HBAR has 18 decimals.
export const WEIBAR_GAS_PRICE = GAS_PRICE * WEIBARS_IN_TINYBAR;

export interface RpcLog {
  address: string;
  topics: string[];
}

function locate(state: State, entry: CallEntry): object {
  const { block, index } = placeOf(state, entry);
  return { blockHash: block.hash, blockNumber: toQuantity(block.number), transactionIndex: toQuantity(index) };
}

export function rpcLogs(state: State, entry: CallEntry): RpcLog[] {
  return entry.call.logs.map(({ address, topics, data }, index) => ({
    ...locate(state, entry),
    transactionHash: entry.call.transaction.hash,
    logIndex: toQuantity(placeOf(state, entry).firstLog + index),
    address,
    topics,
    data,
    removed: false,
  }));
}

export function rpcTransaction(state: State, entry: CallEntry): object {
  const { transaction: tx } = entry.call;
  const { r, s, yParity, networkV, v } = tx.signature!;
  const optional = (value: bigint | null): string | undefined => (value === null ? undefined : toQuantity(value));
  return {
    ...locate(state, entry),
    hash: tx.hash,
    type: toQuantity(tx.type!),
    chainId: optional(tx.chainId || null),
    from: tx.from!.toLowerCase(),
    to: tx.to?.toLowerCase() ?? null,
    nonce: toQuantity(tx.nonce),
    input: tx.data,
    value: toQuantity(tx.value),
    gas: toQuantity(tx.gasLimit),
    gasPrice: toQuantity(tx.gasPrice ?? WEIBAR_GAS_PRICE),
    maxFeePerGas: optional(tx.maxFeePerGas),
    maxPriorityFeePerGas: optional(tx.maxPriorityFeePerGas),
    accessList: tx.accessList ?? undefined,
    r: toQuantity(r),
    s: toQuantity(s),
    v: toQuantity(tx.type ? yParity : (networkV ?? v)),
  };
}

export function rpcReceipt(state: State, entry: CallEntry): object {
  const { transaction: tx, gasUsed, bloom, address, output } = entry.call;
  const isSuccess = entry.result === 'SUCCESS';
  return {
    ...locate(state, entry),
    transactionHash: tx.hash,
    type: toQuantity(tx.type!),
    from: tx.from!.toLowerCase(),
    to: tx.to?.toLowerCase() ?? null,
    contractAddress: !tx.to && isSuccess ? address : null,
    status: toQuantity(Number(isSuccess)),
    revertReason: isSuccess ? undefined : output,
    gasUsed: toQuantity(gasUsed),
    cumulativeGasUsed: toQuantity(gasUsedBy(callsIn(state, { from: placeOf(state, entry).block.from, to: entry.at }))),
    effectiveGasPrice: toQuantity(WEIBAR_GAS_PRICE),
    logs: rpcLogs(state, entry),
    logsBloom: bloom,
  };
}

export function gasUsedBy(calls: CallEntry[]): bigint {
  return calls.reduce((sum, { call }) => sum + call.gasUsed, 0n);
}

export function rpcBlock(state: State, block: Block, isFull: boolean): object {
  const calls = callsIn(state, block);
  return {
    number: toQuantity(block.number),
    hash: block.hash,
    parentHash: block.number === 0 ? ZeroHash : blockOf(state, block.number - 1).hash,
    timestamp: toQuantity(block.from / NANOS_IN_SECOND),
    baseFeePerGas: toQuantity(WEIBAR_GAS_PRICE),
    gasLimit: toQuantity(MAX_GAS),
    gasUsed: toQuantity(gasUsedBy(calls)),
    logsBloom: toBeHex(
      calls.reduce((bits, { call }) => bits | BigInt(call.bloom), 0n),
      256,
    ),
    transactions: calls.map((entry) => (isFull ? rpcTransaction(state, entry) : entry.call.transaction.hash)),
    ...Object.fromEntries(
      ['mixHash', 'sha3Uncles', 'stateRoot', 'receiptsRoot', 'transactionsRoot'].map((key) => [key, ZeroHash]),
    ),
    ...Object.fromEntries(['difficulty', 'totalDifficulty', 'size'].map((key) => [key, '0x0'])),
    miner: ZeroAddress,
    nonce: toBeHex(0, 8),
    extraData: '0x',
    uncles: [],
  };
}
