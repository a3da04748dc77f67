// Hedera's published fee schedule, which is in dollars.
export const DOLLARS = {
  transfer: 0.0001,
  tokenTransfer: 0.001,
  account: 0.05,
  accountDeletion: 0.005,
  association: 0.05,
  allowance: 0.05,
  token: 1,
  supplyChange: 0.001,
  nft: 0.02,
  topic: 0.01,
  message: 0.0008,
  file: 0.05,
  fileByte: 0.0001,
  fileDeletion: 0.007,
  contract: 1,
  localCall: 0.001,
  record: 0.0001,
  key: 0.01,
  signature: 0.0001,
  gas: 0.000_000_085_2,
} as const;

/** Hedera's own rate moves. At this one, gas costs 71 tinybars. */
export const CENTS_IN_HBAR = 12;
/** What the token service adds to the price of what it does for a contract. */
export const SURCHARGE = 1.2;

export function inTinybars(dollars: number): bigint {
  return BigInt(Math.round((dollars * 100 * 100_000_000) / CENTS_IN_HBAR));
}

export function inGas(dollars: number): bigint {
  return BigInt(Math.ceil(dollars / DOLLARS.gas));
}
