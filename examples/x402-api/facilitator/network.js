import { Client } from '@hashgraph/sdk';

const { HARNESS_HEDERA_NODE: node, HARNESS_HEDERA_NODE_ACCOUNT_ID: nodeAccountId } = process.env;

export function newClient() {
  return Client.fromConfig({ network: node ? { [node]: nodeAccountId } : 'testnet', scheduleNetworkUpdate: false });
}

/** By id or EVM address. Returns undefined if there is none. */
export async function findAccount(name) {
  const response = await fetch(`${process.env.HARNESS_HEDERA_MIRROR_URL}/api/v1/accounts/${name}?transactions=false`);
  return response.ok ? response.json() : undefined;
}
