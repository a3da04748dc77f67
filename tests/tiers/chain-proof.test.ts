import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ledgerSchema } from '../../harness/plugins/hedera/schemas/ledger.js';
import { Redactor } from '../../harness/system/redactor.js';
import { readActivity, statusOf } from '../../harness/plugins/hedera/activity.js';
import { unmet } from '../../harness/plugins/hedera/expectations.js';
import { Mirror } from '../../harness/plugins/hedera/mirror.js';
import { describeActions } from '../../harness/plugins/hedera/proof.js';
import { State } from '../../harness/plugins/hedera/simulated/state.js';
import { mirrorTransactionId } from '../../harness/plugins/hedera/units.js';
import { fundedChain, hbarTransfer, localLedger, mirrorDouble, newToken, sdk } from '../support/ledger.js';

async function during(chain, work: () => Promise<unknown>) {
  await sleep(2);
  const startedAt = new Date().toISOString();
  await work();
  await sleep(2);
  return chain.activity({ startedAt, endedAt: new Date().toISOString() });
}

const meets = (acts, signer: string, expectation: object) =>
  unmet(ledgerSchema.parse(expectation), acts, signer).length === 0;

describe('proof from the mirror', () => {
  test('a message is waited for, whole, and only within its window', async () => {
    const { chain, accountId, send } = await fundedChain(await localLedger({ lagMs: 400 }));
    const { topicId } = await send(new sdk.TopicCreateTransaction());
    const message = `start ${'é'.repeat(700)} end`;

    const acts = await during(chain, () => send(new sdk.TopicMessageSubmitTransaction({ topicId, message })));

    expect(acts.map((act) => act.message)).toEqual([message, undefined]);
    expect(meets(acts, accountId, { topicMessage: { topicId: String(topicId), matches: '^start é+ end$' } })).toBe(
      true,
    );
    expect(meets(acts, accountId, { transactionType: 'ConsensusSubmitMessage' })).toBe(true);
    for (const wrong of [
      { topicMessage: { matches: 'other' } },
      { topicMessage: { topicId: '0.0.9' } },
      { transactionType: 'CONSENSUSCREATETOPIC' },
      { hbarTransfer: {} },
      { tokenTransfer: {} },
      { contractResult: {} },
    ])
      expect(meets(acts, accountId, wrong), JSON.stringify(wrong)).toBe(false);
    expect(await during(chain, async () => {})).toEqual([]);
  });

  test('our own top-up is no proof, and neither is a failed transaction', async () => {
    const { chain, accountId, send } = await fundedChain(await localLedger());
    await send(hbarTransfer(accountId, '0.0.2', 5));

    const acts = await during(chain, async () => {
      await chain.signer.topUp(chain.mirror);
      await send(hbarTransfer(accountId, '0.0.2', 50)).catch(() => {});
    });

    expect(acts.map(statusOf)).toEqual(['INSUFFICIENT_ACCOUNT_BALANCE']);
    expect(unmet(undefined, acts, accountId)).toEqual(['a successful transaction']);
  });

  test('transfers count by recipient and amount, also when another account pays the fee', async () => {
    const ledger = await localLedger();
    const { chain, accountId, send } = await fundedChain(ledger, { fundingHbar: 20 });
    const { tokenId } = await send(newToken(accountId));
    const facilitator = ledger.clientOf('0.0.2', ledger.operator.key);

    const acts = await during(chain, async () => {
      const payment = hbarTransfer(accountId, '0.0.2', 1.5).freezeWith(facilitator);
      await (await payment.sign(sdk.PrivateKey.fromStringECDSA(chain.signer.privateKey))).execute(facilitator);
      await send(
        new sdk.TransferTransaction().addTokenTransfer(tokenId, accountId, -7).addTokenTransfer(tokenId, '0.0.2', 7),
      );
    });

    const results = [
      { hbarTransfer: { amount: 1.5 } },
      { hbarTransfer: { to: '0.0.2', atLeast: 1 } },
      { tokenTransfer: { tokenId: String(tokenId), to: '0.0.2', amount: 7 } },
      { hbarTransfer: { atLeast: 1.6 } },
      { hbarTransfer: { to: '0.0.77' } },
      { tokenTransfer: { amount: 8 } },
      { tokenTransfer: { tokenId: '0.0.77' } },
    ].map((expectation) => meets(acts, accountId, expectation));
    expect(results).toEqual([true, true, true, false, false, false, false]);
  });

  test("a window is right even when the network's clock is ahead of ours", async () => {
    const ledger = await localLedger({ lagMs: -30_000 });
    const { nextTimestamp } = State.prototype;
    const spy = vi
      .spyOn(ledger.state, 'nextTimestamp')
      .mockImplementation(() => nextTimestamp.call(new State()) + 30_000_000_000n);
    onTestFinished(() => spy.mockRestore());
    const { chain, accountId, send } = await fundedChain(ledger);

    const acts = await during(chain, async () => {
      await sleep(500);
      await send(hbarTransfer(accountId, '0.0.2', 1));
      await sleep(500);
    });

    expect(acts.map(statusOf)).toEqual(['SUCCESS']);
  });

  test('every page is read, through rate limits and server errors', async () => {
    const ledger = await localLedger();
    let requests = 0;
    const mirror = await mirrorDouble(
      () => ([[429, {}], undefined, [503, {}]] as const)[requests++ % 4],
      ledger.network.mirror,
    );
    const { chain, accountId, send } = await fundedChain(ledger);
    await send(hbarTransfer(accountId, '0.0.2', 1));
    const last = ledger.state.entries.at(-1)!;
    for (let copy = 1n; copy <= 120n; copy++) ledger.state.entries.push({ ...last, at: last.at + copy });
    await during(chain, async () => {});

    const acts = await readActivity(new Mirror(mirror, 5000), accountId, { from: last.at, to: last.at + 120n });

    expect(acts).toHaveLength(121);
  });

  test('a mirror that never catches up, or cannot be reached, is an infrastructure abort', async () => {
    const ledger = await localLedger();
    let stalled: [number, unknown] | undefined;
    const mirror = await mirrorDouble((url) => (url.includes('/blocks') ? stalled : undefined), ledger.network.mirror);
    const { chain } = await fundedChain(ledger, { local: { ...ledger.settings.local, mirror }, mirrorTimeoutMs: 1000 });

    stalled = [200, { blocks: [{ timestamp: { to: '1700000000.000000001' } }] }];
    await expect(during(chain, async () => {})).rejects.toMatchObject({
      code: 'infrastructure',
      message: expect.stringContaining('did not show the ledger as of'),
    });
    stalled = [502, {}];
    await expect(during(chain, async () => {})).rejects.toMatchObject({
      code: 'infrastructure',
      message: expect.stringContaining('cannot be reached (HTTP 502)'),
    });
  });

  // The simulated relay never pays a share of the gas, and refuses a wrong nonce by itself. These rows are written by hand.
  test.for([
    [500_000_000n, 9n, true],
    [500_000_000n, 4n, true],
    [0n, 9n, false],
    [0n, 4n, false],
  ] as const)(
    'a call that keeps %s tinybars, with %s of its fee of 9 on the wallet, is a transfer: %s',
    ([kept, share, isTransfer]) => {
      const amounts = {
        '0.0.5000': -kept - share,
        '0.0.902': share - 9n,
        '0.0.70000': kept,
        '0.0.98': 8n,
        '0.0.4': 1n,
      };
      const transfers = Object.entries(amounts).map(([account, amount]) => ({ account, amount }));
      const transaction = { transaction_id: '0.0.902-1-1', result: 'SUCCESS', charged_tx_fee: 9n, transfers };
      const acts = [{ transaction, children: [], contractResult: { result: 'SUCCESS', amount: 500_000_000n } }];

      expect([{ amount: 5 }, {}].map((movement) => meets(acts, '0.0.5000', { hbarTransfer: movement }))).toEqual([
        isTransfer,
        isTransfer,
      ]);
    },
  );

  test("a wallet's transaction that failed before the EVM ran is listed, if it was charged", async () => {
    const row = {
      transaction_id: '0.0.902-1700000000-000000042',
      consensus_timestamp: '1700000005.000000001',
      name: 'ETHEREUMTRANSACTION',
      result: 'WRONG_NONCE',
      nonce: 0,
      charged_tx_fee: 9,
      transfers: [{ account: '0.0.5000', amount: -9 }],
    };
    const mirror = await mirrorDouble(() => [200, { transactions: [row], results: [] }]);

    const acts = await readActivity(new Mirror(mirror, 1000), '0.0.5000', { from: 0n, to: 1n });

    expect(acts.map(statusOf)).toEqual(['WRONG_NONCE']);
  });

  test('a key in a message is masked before the message is cut short', () => {
    const [redactor, key] = [new Redactor(), 'ab12'.repeat(16)];
    redactor.add([key]);
    const act = { transaction: { result: 'SUCCESS', transfers: [] }, message: `${'x'.repeat(150)}${key}` };
    expect(describeActions([act] as never, redactor)).not.toContain('ab12');
  });

  test("the SDK's name for a type is refused, with the mirror's", () => {
    expect(ledgerSchema.safeParse({ transactionType: 'TokenCreate' }).error?.issues).toMatchObject([
      { params: { remedy: 'Did you mean TOKENCREATION?' } },
    ]);
  });

  test("an SDK's id becomes the mirror's", () => {
    expect(mirrorTransactionId('0.0.5@1700000000.000000042')).toBe('0.0.5-1700000000-000000042');
  });
});

describe('the simulated ledger', () => {
  const statusOfFailure = (work: Promise<unknown>) =>
    work.then(
      () => 'no failure',
      (error) => String(error.status ?? error.message),
    );

  test('it checks signatures and balances, and charges for failures too', async () => {
    const ledger = await localLedger();
    const { accountId, send } = await fundedChain(ledger);
    const impostor = ledger.clientOf(accountId, sdk.PrivateKey.generateECDSA().toStringRaw());

    expect(await statusOfFailure(hbarTransfer(accountId, '0.0.2', 1).execute(impostor))).toBe('INVALID_SIGNATURE');
    expect(await statusOfFailure(send(hbarTransfer('0.0.2', accountId, 1)))).toBe('INVALID_SIGNATURE');
    expect(await statusOfFailure(send(hbarTransfer(accountId, '0.0.2', 10)))).toBe('INSUFFICIENT_ACCOUNT_BALANCE');
    expect(await statusOfFailure(send(new sdk.TopicMessageSubmitTransaction({ topicId: '0.0.9', message: 'x' })))).toBe(
      'INVALID_TOPIC_ID',
    );
    expect(ledger.state.balance(accountId)).toBe(1_000_000_000n - 2n * 83_333n - 666_667n);
  });

  test("the SDK's browser client is served over gRPC-web", async () => {
    const { network, operator, state } = await localLedger();
    const client = sdk.WebClient.fromConfig({ network: { [network.grpcWeb!]: '0.0.3' }, scheduleNetworkUpdate: false });
    client.setOperator(operator.accountId, sdk.PrivateKey.fromStringECDSA(operator.key));

    const { topicId } = await (await new sdk.TopicCreateTransaction().execute(client)).getReceipt(client);

    expect([...state.topics.keys()]).toEqual([String(topicId)]);
  });

  test('tokens are minted, need an association, and keep their holder from being deleted', async () => {
    const ledger = await localLedger();
    const { chain, accountId, send } = await fundedChain(ledger);
    const { publicKey } = sdk.PrivateKey.fromStringECDSA(chain.signer.privateKey);
    const { tokenId } = await send(newToken(accountId).setSupplyKey(publicKey));
    const { accountId: holder } = await send(new sdk.AccountCreateTransaction().setKeyWithoutAlias(publicKey));
    const gift = () =>
      new sdk.TransferTransaction().addTokenTransfer(tokenId, accountId, -1).addTokenTransfer(tokenId, holder, 1);

    expect(String((await send(new sdk.TokenMintTransaction({ tokenId, amount: 5 }))).totalSupply)).toBe('105');
    expect(await statusOfFailure(send(gift()))).toBe('TOKEN_NOT_ASSOCIATED_TO_ACCOUNT');
    await send(new sdk.TokenAssociateTransaction({ accountId: holder, tokenIds: [tokenId] }));
    await send(gift());
    const deletion = new sdk.AccountDeleteTransaction({ accountId: holder, transferAccountId: accountId });
    expect(await statusOfFailure(send(deletion))).toBe('TRANSACTION_REQUIRES_ZERO_TOKEN_BALANCES');
    await during(chain, async () => {});
    expect(JSON.parse((await chain.mirror.request(`/tokens/${tokenId}`)).text)).toMatchObject({ total_supply: '105' });
    expect(JSON.parse((await chain.mirror.request(`/accounts/${holder}/tokens`)).text).tokens).toMatchObject([
      { token_id: String(tokenId), balance: 1 },
    ]);
  });

  test('what it cannot do is NOT_SUPPORTED, and a balance query is BUSY, as on a real node', async () => {
    const ledger = await localLedger();
    const { chain, accountId, client, send } = await fundedChain(ledger);

    for (const work of [
      () => send(new sdk.TokenDeleteTransaction({ tokenId: '0.0.9' })),
      () => send(newToken(accountId).setFreezeDefault(true)),
      () => new sdk.AccountInfoQuery({ accountId }).execute(client),
      () => new sdk.ContractByteCodeQuery({ contractId: '0.0.9' }).execute(client),
    ])
      expect(await statusOfFailure(work())).toBe('NOT_SUPPORTED');
    expect(
      await statusOfFailure(new sdk.AccountBalanceQuery({ accountId }).setMaxAttempts(1).execute(client)),
    ).toContain('BUSY');
    expect((await chain.mirror.request('/schedules')).text).toContain('NOT_SUPPORTED');
    expect((await chain.mirror.request('/no-such-route')).status).toBe(404);
    expect(ledger.state.unsimulated).toHaveLength(5);
  });
});
