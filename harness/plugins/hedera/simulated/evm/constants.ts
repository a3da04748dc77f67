/** Testnet's, so that an app needs no change. */
export const CHAIN_ID = 296n;
/** In tinybars. */
export const GAS_PRICE = 71n;
export const MAX_GAS = 15_000_000n;
