import { createRequire } from 'node:module';
import type * as Abi from 'ethers/abi';

/** Solidity's ABI coder. It is slow to load, and only a spec with contracts needs it. */
export function ethersAbi(): typeof Abi {
  return createRequire(import.meta.url)('ethers/abi') as typeof Abi;
}
