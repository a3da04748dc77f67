import { z } from 'zod';
import type { Mirror } from './mirror.js';
import { contractLogsSchema, type ContractLog, type ContractResult, type MirrorTransaction } from './mirror-schemas.js';
import { TRANSFER_TOPIC } from './solidity.js';
import { entityIdAt, entityNumber } from './units.js';

const SYSTEM_CONTRACTS = { from: 0x167, to: 0x16f };

export interface TokenTransfer {
  token_id?: string | null;
  /** An id, or the address of one that has no account. */
  account?: string | null;
  amount: bigint;
}

/** What a successful contract result amounts to. */
export interface CallDetails {
  /** What the same thing is named when it is done without a wallet. */
  type?: 'CONTRACTCREATEINSTANCE' | 'CONTRACTCALL' | 'CRYPTOTRANSFER';
  logs: ContractLog[];
  /** From the `Transfer` events of ERC-20 tokens. */
  erc20Transfers: TokenTransfer[];
}

export function isSystemContract(id: string): boolean {
  return entityNumber(id) >= SYSTEM_CONTRACTS.from && entityNumber(id) <= SYSTEM_CONTRACTS.to;
}

export async function readCall(
  mirror: Mirror,
  { transaction_id: id }: MirrorTransaction,
  result: ContractResult,
): Promise<CallDetails> {
  const { logs } = await mirror.until(`the logs of ${id}`, () =>
    mirror.get(`/contracts/results/${id}`, contractLogsSchema),
  );
  const erc20Transfers: TokenTransfer[] = [];
  for (const { contract_id: token_id, topics, data } of logs) {
    // An ERC-721 transfer has the same signature, with a fourth topic.
    if (topics[0] !== TRANSFER_TOPIC || topics.length !== 3 || !/^0x[\da-f]{1,64}$/i.test(data ?? '')) continue;
    const [from, to] = await Promise.all(
      topics.slice(1).map((topic) => accountAt(mirror, `0x${topic.slice(2).padStart(40, '0').slice(-40)}`)),
    );
    const amount = BigInt(data!);
    erc20Transfers.push({ token_id, account: from, amount: -amount });
    // What is sent to address 0 is burnt.
    if (to !== '0.0.0') erc20Transfers.push({ token_id, account: to, amount });
  }
  return { type: await typeOf(mirror, result), logs, erc20Transfers };
}

/** The id of the account at an EVM address. An id, or an address with no account, stays as it is. */
export async function accountAt(mirror: Mirror, name: string): Promise<string> {
  if (!name.startsWith('0x')) return name;
  return entityIdAt(name) ?? (await mirror.account(name))?.account ?? name.toLowerCase();
}

/** A call to an address with no code succeeds too, and calls nothing. */
async function typeOf(
  mirror: Mirror,
  { contract_id: id, created_contract_ids: created, amount }: ContractResult,
): Promise<CallDetails['type']> {
  if (id && created?.includes(id)) return 'CONTRACTCREATEINSTANCE';
  const exists = async (route: string): Promise<boolean> => (await mirror.get(route, z.object({}))) !== undefined;
  if (id && (isSystemContract(id) || (await exists(`/contracts/${id}`)) || (await exists(`/tokens/${id}`))))
    return 'CONTRACTCALL';
  return amount ? 'CRYPTOTRANSFER' : undefined;
}
