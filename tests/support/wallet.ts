import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import solc from 'solc';
import { createWalletClient, defineChain, http, publicActions } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';
import { fundedChain, localLedger } from './ledger.js';

export const SOURCE = fs.readFileSync(new URL('contracts.sol', import.meta.url), 'utf8');

const input = {
  language: 'Solidity',
  sources: { 'all.sol': { content: SOURCE } },
  settings: { evmVersion: 'cancun', outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } } },
};
const compiled = JSON.parse(solc.compile(JSON.stringify(input))).contracts['all.sol'];

export const artifact = (name: string) => ({
  abi: compiled[name].abi,
  bytecode: `0x${compiled[name].evm.bytecode.object}` as const,
});

export function walletOf(relay: string, key: `0x${string}`) {
  const nativeCurrency = { name: 'HBAR', symbol: 'HBAR', decimals: 18 };
  const chain = defineChain({ id: 296, name: 'testnet', nativeCurrency, rpcUrls: { default: { http: [relay] } } });
  const transport = http(relay, { retryCount: 0 });
  return createWalletClient({ account: privateKeyToAccount(key), chain, transport, cacheTime: 0 }).extend(
    publicActions,
  );
}

/** A funded signer, as a viem wallet on the simulated ledger. */
export async function fundedWallet() {
  const ledger = await localLedger({ lagMs: 10 });
  const funded = await fundedChain(ledger, { fundingHbar: 200 });
  const wallet = walletOf(ledger.network.relay!, funded.chain.signer.privateKey as `0x${string}`);
  const mined = async (hash) => wallet.getTransactionReceipt({ hash: await hash });
  const at = (address, abi) => ({
    address,
    abi,
    read: (functionName, ...args) => wallet.readContract({ address, abi, functionName, args, account: wallet.account }),
    write: (functionName, args = [] as unknown[], more = {}) =>
      mined(wallet.writeContract({ address, abi, functionName, args, ...more })),
  });
  return {
    ...funded,
    ledger,
    wallet,
    mined,
    at,
    async deploy(name: string, value = 0n) {
      const { contractAddress } = await mined(wallet.deployContract({ ...artifact(name), value }));
      return { ...at(contractAddress, artifact(name).abi), id: ledger.state.find(contractAddress!)!.id };
    },
    async mirror(route: string) {
      await funded.chain.catchUp();
      return JSON.parse((await funded.chain.mirror.request(route)).text);
    },
    /** The window of `work`, as that of an assertion. */
    async timed(work: () => Promise<unknown>) {
      await sleep(2);
      const startedAt = new Date().toISOString();
      await work();
      await sleep(2);
      return { startedAt, endedAt: new Date().toISOString() };
    },
  };
}
