import { mkdirSync, writeFileSync } from 'node:fs';
import { Client, PrivateKey, TopicCreateTransaction } from '@hiero-ledger/sdk';

const { env } = process;
const network = env.HARNESS_HEDERA_NODE ? { [env.HARNESS_HEDERA_NODE]: env.HARNESS_HEDERA_NODE_ACCOUNT_ID } : 'testnet';
const client = Client.fromConfig({ network, scheduleNetworkUpdate: false });
client.setOperator(env.HARNESS_SIGNER_ACCOUNT_ID, PrivateKey.fromStringECDSA(env.HARNESS_SIGNER_PRIVATE_KEY));

const response = await new TopicCreateTransaction().setTopicMemo('Proof Wall').execute(client);
const { topicId } = await response.getReceipt(client);
client.close();

mkdirSync('public', { recursive: true });
writeFileSync('public/deployment.json', JSON.stringify({ topicId: String(topicId) }));
console.log(`Created the topic ${topicId}.`);
