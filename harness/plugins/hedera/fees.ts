import type { MirrorTransaction } from './mirror-schemas.js';
import { entityNumber } from './units.js';

/** The nodes' accounts, and those that collect for the network and for staking. */
const FEE_ACCOUNTS = { from: 3, to: 899 };

type Transfer = { account?: string | null; amount: bigint };

export function netOf(transfers: Transfer[], accountId: string): bigint {
  return transfers.reduce((sum, { account, amount }) => sum + (account === accountId ? amount : 0n), 0n);
}

export function least(first: bigint, second: bigint): bigint {
  return first < second ? first : second;
}

function greatest(first: bigint, second: bigint): bigint {
  return first > second ? first : second;
}

export function isPaidBy({ transaction_id }: MirrorTransaction, accountId: string): boolean {
  return transaction_id.startsWith(`${accountId}-`);
}

export function isFeeAccount(id: string | null | undefined): boolean {
  return entityNumber(id ?? '') >= FEE_ACCOUNTS.from && entityNumber(id ?? '') <= FEE_ACCOUNTS.to;
}

/** All that the network's own accounts received, which may include a plain transfer to one of them. */
export function feesCollected(transfers: Transfer[]): bigint {
  return transfers.reduce((sum, { account, amount }) => sum + (amount > 0n && isFeeAccount(account) ? amount : 0n), 0n);
}

/** What of the signer's loss went to the network: fees, gas, and what a contract paid the token service from its value. */
export function feesOf(
  signer: string,
  transaction: MirrorTransaction,
  children: MirrorTransaction[],
  isCall: boolean,
): bigint {
  const family = [transaction, ...children];
  const transfers = family.flatMap((part) => part.transfers);
  const collected = feesCollected(transfers);
  // A parent's stated fee may or may not hold its children's, so their sum is only a limit.
  const stated = family.reduce((sum, part) => sum + part.charged_tx_fee, 0n);
  const all = greatest(transaction.charged_tx_fee, isCall ? collected : least(collected, stated));
  if (isPaidBy(transaction, signer)) return all;
  if (!isCall) return 0n;
  // Through the relay, a wallet pays all that the relay itself was not charged.
  const [relay = ''] = transaction.transaction_id.split('-');
  return greatest(all - greatest(-netOf(transfers, relay), 0n), 0n);
}
