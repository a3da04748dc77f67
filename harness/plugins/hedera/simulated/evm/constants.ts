import { getBytes } from 'ethers/utils';
import { DOLLARS, inTinybars } from '../prices.js';

/** Testnet's, so that an app needs no change. */
export const CHAIN_ID = 296n;
/** In tinybars. */
export const GAS_PRICE = inTinybars(DOLLARS.gas);
export const MAX_GAS = 15_000_000n;

/** The least limit that is accepted. Call data has the floor price of EIP-7623. */
export function intrinsicGas({ to, data }: { to?: string | null; data: string }): bigint {
  const bytes = getBytes(data);
  const units = bytes.reduce((sum, byte) => sum + (byte === 0 ? 1 : 4), 0);
  const creation = to ? 0 : 32_000 + 2 * Math.ceil(bytes.length / 32);
  return BigInt(21_000 + Math.max(4 * units + creation, 10 * units));
}
