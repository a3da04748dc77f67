/** @module-tag slow */
// Never run so far. It spends testnet HBAR, so it needs HARNESS_TESTNET=1, HEDERA_OPERATOR_ID and HEDERA_OPERATOR_KEY.
import { expect, test } from 'vitest';
import { chainSchema } from '../../harness/plugins/hedera/schemas/chain.js';
import { Redactor } from '../../harness/system/redactor.js';
import { Chain } from '../../harness/plugins/hedera/chain.js';
import { unmet } from '../../harness/plugins/hedera/expectations.js';
import { sdk } from '../support/ledger.js';
import { REPO } from '../support/project.js';

test.runIf(process.env.HARNESS_TESTNET === '1')(
  'on testnet, a message is proved and the signer is swept (never run so far)',
  async ({ signal }) => {
    // The real HOME, so that `harness clean` finds the key if this is killed.
    const host = { root: REPO, env: process.env, redactor: new Redactor(), signal };
    const chain = await Chain.connect(chainSchema.parse({ network: 'testnet', fundingHbar: 2 }), host);
    const client = sdk.Client.forTestnet({ scheduleNetworkUpdate: false });
    try {
      await chain.fund();
      const { accountId, privateKey } = chain.signer;
      client.setOperator(accountId, sdk.PrivateKey.fromStringECDSA(privateKey));
      const startedAt = new Date().toISOString();
      const { topicId } = await (await new sdk.TopicCreateTransaction().execute(client)).getReceipt(client);
      await (
        await new sdk.TopicMessageSubmitTransaction({ topicId, message: 'hello' }).execute(client)
      ).getReceipt(client);

      const acts = await chain.activity({ startedAt, endedAt: new Date().toISOString() });

      expect(unmet({ topicMessage: { topicId: String(topicId), matches: '^hello$' } }, acts, accountId)).toEqual([]);
      await chain.requireNode();
    } finally {
      client.close();
      expect.soft(await chain.close()).toMatchObject({ state: 'deleted' });
    }
  },
);
