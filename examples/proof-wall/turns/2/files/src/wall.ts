import { Client, PrivateKey, TopicMessageSubmitTransaction } from '@hiero-ledger/sdk';
import { readMirror } from './mirror.ts';

export { readProofs as listProofs } from './mirror.ts';

const { HARNESS_HEDERA_GRPC_WEB: proxy, HARNESS_HEDERA_NODE_ACCOUNT_ID: node } = import.meta.env;

export async function postProof(topicId: string, walletKey: string, message: string): Promise<void> {
  const key = PrivateKey.fromStringECDSA(walletKey);
  const { account } = await readMirror<{ account: string }>(`/accounts/0x${key.publicKey.toEvmAddress()}`);
  const client = Client.fromConfig({ network: proxy ? { [proxy]: node } : 'testnet', scheduleNetworkUpdate: false });
  client.setOperator(account, key);
  try {
    const response = await new TopicMessageSubmitTransaction({ topicId, message }).execute(client);
    await response.getReceipt(client);
  } finally {
    client.close();
  }
}
