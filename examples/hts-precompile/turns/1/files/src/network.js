import { createWalletClient, defineChain, http, publicActions } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';

export const MIRROR = 'https://testnet.mirrornode.hedera.com/api/v1';

const chain = defineChain({
  id: 296,
  name: 'Hedera Testnet',
  nativeCurrency: { name: 'HBAR', symbol: 'HBAR', decimals: 18 },
  rpcUrls: { default: { http: ['https://testnet.hashio.io/api'] } },
});

/** With no key it can only read. */
export function connect(key, relay) {
  const account = key ? privateKeyToAccount(key) : undefined;
  return createWalletClient({ account, chain, transport: http(relay), pollingInterval: 500 }).extend(publicActions);
}
