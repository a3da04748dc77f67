import { z } from 'zod';
import { entityNumber } from '../units.js';
import { checkEntity, LIMITS } from './limits.js';
import { operation } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure } from './state.js';
import { accountName, bytes, none, publicKey, seconds, topicId, transactionId } from './wire.js';

export const consensusCreateTopic = operation(
  'CONSENSUSCREATETOPIC',
  z.object({
    memo: z.string(),
    adminKey: publicKey.nullish(),
    submitKey: publicKey.nullish(),
    autoRenewPeriod: seconds.nullish(),
    autoRenewAccount: accountName.nullish(),
    customFees: none,
  }),
  ({ adminKey, submitKey }) => DOLLARS.topic + DOLLARS.key * [adminKey, submitKey].filter(Boolean).length,
  ({ memo, adminKey, submitKey, autoRenewPeriod, autoRenewAccount }, { state, at, requireSignature }) => {
    checkEntity({ memo, autoRenewPeriod });
    if (autoRenewAccount) requireSignature(state.liveAccount(autoRenewAccount).key);
    if (adminKey) requireSignature(adminKey);
    const id = state.newId();
    state.topics.set(id, { id, memo, submitKey, createdAt: at });
    return { entityId: id, receipt: { topicID: { topicNum: entityNumber(id) } } };
  },
);

export const consensusSubmitMessage = operation(
  'CONSENSUSSUBMITMESSAGE',
  z.object({
    topicID: topicId.nullish(),
    message: bytes,
    chunkInfo: z.object({ initialTransactionID: transactionId, total: z.number(), number: z.number() }).nullish(),
  }),
  () => DOLLARS.message,
  ({ topicID, message, chunkInfo }, { state, requireSignature }) => {
    const topic = state.topics.get(topicID ?? '');
    ensure(topic, 'INVALID_TOPIC_ID');
    if (topic.submitKey) requireSignature(topic.submitKey);
    ensure(message.length > 0, 'INVALID_TOPIC_MESSAGE');
    ensure(message.length <= LIMITS.messageBytes, 'MESSAGE_SIZE_TOO_LARGE');
    const sequenceNumber = state.entries.filter((entry) => entry.message && entry.entityId === topic.id).length + 1;
    const chunk = chunkInfo ? { ...chunkInfo, ...chunkInfo.initialTransactionID } : undefined;
    return {
      entityId: topic.id,
      message: { base64: Buffer.from(message).toString('base64'), sequenceNumber, chunk },
      receipt: { topicSequenceNumber: sequenceNumber },
    };
  },
);
