import { id as keccakOfText } from 'ethers/hash';
import type { ContractCall, Entry, State } from './state.js';

// As on Hedera, a block is a span of consensus time, with or without transactions. Ours is shorter, to save waiting.
const BLOCK_NANOS = 100_000_000n;
/** The ledger has a past of some months, in empty blocks of Hedera's length, so that limits on a range are met. */
const FIRST_BLOCK = 10_000_000;
const PAST_BLOCK_NANOS = 2_000_000_000n;
const NUMBER_DIGITS = 12;

export type CallEntry = Entry & { call: ContractCall };

export interface Block {
  number: number;
  hash: string;
  from: bigint;
  to: bigint;
}

export function blockOf({ startedAt }: State, number: number): Block {
  const length = number < FIRST_BLOCK ? PAST_BLOCK_NANOS : BLOCK_NANOS;
  const from = startedAt + BigInt(number - FIRST_BLOCK) * length;
  const hash = keccakOfText(`${from}`).slice(0, -NUMBER_DIGITS) + number.toString(16).padStart(NUMBER_DIGITS, '0');
  return { number, hash, from, to: from + length - 1n };
}

export function blockAt(state: State, at: bigint): Block {
  const elapsed = at - state.startedAt;
  const offset = elapsed < 0n ? (elapsed + 1n) / PAST_BLOCK_NANOS - 1n : elapsed / BLOCK_NANOS;
  return blockOf(state, Math.max(FIRST_BLOCK + Number(offset), 0));
}

export function lastClosedBlock(state: State, asOf: bigint): Block {
  return blockAt(state, asOf + 1n - BLOCK_NANOS);
}

export function blockWithHash(state: State, hash: string): Block | undefined {
  const block = blockOf(state, Number.parseInt(hash.slice(-NUMBER_DIGITS), 16));
  return block.hash === hash ? block : undefined;
}

export function isCall(entry: Entry): entry is CallEntry {
  return Boolean(entry.call);
}

export function callsIn(state: State, { from, to }: Pick<Block, 'from' | 'to'>): CallEntry[] {
  return state.entries.filter(isCall).filter(({ at }) => from <= at && at <= to);
}

/** Where a call and its first log stand in their block. */
export function placeOf(state: State, entry: CallEntry): { block: Block; index: number; firstLog: number } {
  const block = blockAt(state, entry.at);
  const earlier = callsIn(state, { from: block.from, to: entry.at - 1n });
  return { block, index: earlier.length, firstLog: earlier.flatMap(({ call }) => call.logs).length };
}
