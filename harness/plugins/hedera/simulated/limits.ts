import { ensure } from './state.js';

// The consensus node's default settings.
export const LIMITS = {
  transactionBytes: 6144,
  validSeconds: { from: 15n, to: 180n },
  renewalSeconds: { from: 2_592_000n, to: 8_000_001n },
  lifetimeSeconds: 8_000_001n,
  /** Of a memo, a token's name or symbol, and an NFT's metadata. */
  textBytes: 100,
  messageBytes: 1024,
  /** Of each kind of transfer, and of NFTs that are minted or burnt at once. */
  listLength: 10,
  allowancesAtOnce: 20,
  allowancesOfAccount: 100,
  automaticAssociations: 5000,
  children: 50,
  amount: 2n ** 63n - 1n,
} as const;

export function isBetween(value: bigint, { from, to }: { from: bigint; to: bigint }): boolean {
  return from <= value && value <= to;
}

export function checkText(text: string, tooLong = 'MEMO_TOO_LONG'): void {
  ensure(Buffer.byteLength(text) <= LIMITS.textBytes, tooLong);
  ensure(!text.includes('\0'), 'INVALID_ZERO_BYTE_IN_STRING');
}

/** What a new account, topic and contract have in common. */
export function checkEntity(entity: {
  memo: string;
  autoRenewPeriod?: bigint | null;
  maxAutomaticTokenAssociations?: number;
}): void {
  const { memo, autoRenewPeriod, maxAutomaticTokenAssociations: associations = 0 } = entity;
  checkText(memo);
  ensure(isBetween(autoRenewPeriod ?? 0n, LIMITS.renewalSeconds), 'AUTORENEW_DURATION_NOT_IN_RANGE');
  ensure(associations >= -1 && associations <= LIMITS.automaticAssociations, 'INVALID_MAX_AUTO_ASSOCIATIONS');
}
