/** @module-tag slow */
import { encodeFunctionData, erc20Abi, erc721Abi, parseAbi, parseEther, toBytes, zeroAddress } from 'viem';
import { expect, test } from 'vitest';
import { prove } from '../../harness/plugins/hedera/proof.js';
import { longZeroAddress } from '../../harness/plugins/hedera/units.js';
import { hbarTransfer, newToken, sdk } from '../support/ledger.js';
import { artifact, fundedWallet } from '../support/wallet.js';

const HTS = '0x0000000000000000000000000000000000000167';
const STRANGER = '0x00112233445566778899aabbccddeeff00112233';
const KEY = '(uint256, (bool, address, bytes, bytes, address))';
const HTS_ABI = parseAbi([
  `function createNonFungibleToken((string, string, address, string, bool, int64, bool, ${KEY}[], (int64, address, int64))) payable returns (int64, address)`,
  'function mintToken(address, int64, bytes[]) returns (int64, int64, int64[])',
  'function associateToken(address, address) returns (int64)',
  'function transferNFTs(address, address[], address[], int64[]) returns (int64)',
]);
const statusOf = (work: Promise<unknown>) =>
  work.then(
    () => 'SUCCESS',
    (error) => String(error.status ?? error.message),
  );

async function setUp() {
  const funded = await fundedWallet();
  const { publicKey } = sdk.PrivateKey.fromStringECDSA(funded.chain.signer.privateKey);
  const post = async (body: unknown) =>
    (await fetch(funded.ledger.network.relay!, { method: 'POST', body: JSON.stringify(body) })).json();
  return { ...funded, publicKey, post, me: funded.wallet.account.address };
}

test("the relay and the mirror refuse what Hedera's do by default", async () => {
  const { post, wallet, mirror, ledger } = await setUp();
  const latest = Number(await wallet.getBlockNumber());
  const block = (back: number) => `0x${(latest - back).toString(16)}`;
  const logs = async (filter: object) => (await post({ id: 1, method: 'eth_getLogs', params: [filter] })).error?.code;
  const chainId = { id: 1, method: 'eth_chainId' };
  const filter = { id: 2, method: 'eth_newFilter', params: [{}] };

  expect(await post([chainId, filter])).toMatchObject([{ result: '0x128' }, { error: { code: -32007 } }]);
  expect(await post(filter)).toMatchObject({ result: '0x1' });
  expect((await post(Array(101).fill(chainId)))[0].error.code).toBe(-32203);
  expect(await logs({ fromBlock: '0x0', address: STRANGER })).toBe(-32004);
  expect(await logs({ fromBlock: block(1001), toBlock: block(0) })).toBe(-32000);
  expect(await logs({ fromBlock: block(1000), toBlock: block(0) })).toBeUndefined();
  expect(await logs({ fromBlock: block(5000), address: STRANGER })).toBeUndefined();
  expect(await logs({ toBlock: block(5) })).toBe(-32011);
  expect(await logs({ fromBlock: block(1), toBlock: block(5) })).toBe(-39013);
  const data = `0x${'01'.repeat(131_073)}` as const;
  await expect(wallet.sendTransaction({ to: STRANGER, data, gas: 9_000_000n })).rejects.toThrow('Oversized');

  const search = (range: string) => mirror(`/contracts/results/logs?topic0=0x01${range}`);
  for (const range of ['', '&timestamp=gte:1', '&timestamp=gte:1&timestamp=lte:604802'])
    expect(JSON.stringify(await search(range))).toContain('valid timestamp range');
  expect(await search('&timestamp=gte:1&timestamp=lte:604801')).toMatchObject({ logs: [] });
  for (const query of ['limit=0', 'order=up', 'account.id=me', 'account=0.0.2'])
    expect(await mirror(`/transactions?${query}`), query).toHaveProperty('_status');
  expect(ledger.state.unsimulated).toEqual([]);
});

test("the node has Hedera's limits and fees", async () => {
  const { send, accountId, publicKey, ledger, client } = await setUp();
  const payout = (count: number) => {
    const transfer = new sdk.TransferTransaction().addHbarTransfer(accountId, -count);
    for (let index = 1; index <= count; index++) transfer.addHbarTransfer(`0x${'a'.repeat(38)}${10 + index}`, 1);
    return transfer;
  };
  const pay = () => hbarTransfer(accountId, '0.0.2', 1);
  const nft = () => newToken(accountId).setTokenType(sdk.TokenType.NonFungibleUnique).setInitialSupply(0);

  for (const [transaction, status] of [
    [pay().setTransactionMemo('é'.repeat(51)), 'MEMO_TOO_LONG'],
    [pay().setTransactionMemo('é'.repeat(50)), 'SUCCESS'],
    [pay().setTransactionValidDuration(181), 'INVALID_TRANSACTION_DURATION'],
    [new sdk.TopicCreateTransaction().setTopicMemo('x'.repeat(101)), 'MEMO_TOO_LONG'],
    [new sdk.AccountCreateTransaction().setKeyWithoutAlias(publicKey).setAccountMemo('x'.repeat(101)), 'MEMO_TOO_LONG'],
    [new sdk.FileCreateTransaction().setContents('x'.repeat(6200)), 'TRANSACTION_OVERSIZE'],
    [payout(10), 'TRANSFER_LIST_SIZE_LIMIT_EXCEEDED'],
    [payout(9), 'SUCCESS'],
    [newToken(accountId).setMaxTransactionFee(2), 'INSUFFICIENT_TX_FEE'],
    [newToken(accountId).setAutoRenewPeriod(60), 'INVALID_RENEWAL_PERIOD'],
    [newToken(accountId).setExpirationTime(new Date(Date.now() + 365 * 86_400_000)), 'INVALID_EXPIRATION_TIME'],
    [newToken(accountId).setAutoRenewAccountId('0.0.2'), 'INVALID_SIGNATURE'],
    [newToken(accountId).setMaxSupply(500), 'INVALID_TOKEN_MAX_SUPPLY'],
    [
      new sdk.AccountAllowanceApproveTransaction().approveHbarAllowance(accountId, accountId, 1),
      'SPENDER_ACCOUNT_SAME_AS_OWNER',
    ],
    [nft(), 'TOKEN_HAS_NO_SUPPLY_KEY'],
  ] as const)
    expect(await statusOf(send(transaction))).toBe(status);

  const before = ledger.state.balance(accountId);
  const record = await (await newToken(accountId).execute(client)).getRecord(client);
  expect(String(record.transactionFee.toTinybars())).toBe('833333333');
  expect(record.tokenTransfers.get(record.receipt.tokenId!)?.get(accountId)?.toNumber()).toBe(100);
  expect(before - ledger.state.balance(accountId)).toBeGreaterThan(833_333_333n);
});

test('an account has only so many allowances, and a call only so many children', async () => {
  const { send, accountId, deploy, ledger } = await setUp();
  const allow = (count: number) => {
    const approval = new sdk.AccountAllowanceApproveTransaction();
    for (let index = 0; index < count; index++)
      approval.approveHbarAllowance(accountId, ledger.state.addAccount({}).id, 1);
    return statusOf(send(approval.setMaxTransactionFee(20)));
  };
  expect(await allow(21)).toBe('MAX_ALLOWANCES_EXCEEDED');
  for (let round = 0; round < 5; round++) expect(await allow(20)).toBe('SUCCESS');
  expect(await allow(1)).toBe('MAX_ALLOWANCES_EXCEEDED');

  const mint = await deploy('Mint', parseEther('10'));
  const mintOften = async (times: bigint) => (await mint.write('mintOften', [times], { gas: 5_000_000n })).status;
  expect([await mintOften(50n), await mintOften(51n)]).toEqual(['success', 'reverted']);
  expect(ledger.state.entries.at(-1)!.result).toBe('MAX_CHILD_RECORDS_EXCEEDED');
});

test('the token service costs gas by its price, and an account is known by one address', async () => {
  const { wallet, deploy, at, me, accountId, mined, send } = await setUp();
  await expect(deploy('Mint', parseEther('9.9'))).rejects.toThrow('No fee');
  const [mint, vault] = [await deploy('Mint', parseEther('10')), await deploy('Till')];
  const token = at(await mint.read('token'), erc20Abi);
  const move = (to: string, gas: bigint) => mint.write('move', [mint.address, to, 5n], { gas });

  expect(await mint.read('move', mint.address, longZeroAddress(accountId), 1n)).toBe(
    BigInt(sdk.Status.InvalidAliasKey.valueOf()),
  );
  expect((await move(vault.address, 700_000n)).status).toBe('reverted');
  expect((await move(vault.address, 800_000n)).status).toBe('success');
  expect((await move(vault.address, 60_000n)).status).toBe('success');
  expect(await token.read('balanceOf', vault.address)).toBe(10n);
  const { tokenId } = await send(newToken(accountId));
  const association = await mined(
    wallet.sendTransaction({
      to: vault.address,
      data: encodeFunctionData({
        abi: vault.abi,
        functionName: 'tryCall',
        args: [
          HTS,
          encodeFunctionData({
            abi: HTS_ABI,
            functionName: 'associateToken',
            args: [vault.address, longZeroAddress(String(tokenId))],
          }),
        ],
      }),
    }),
  );
  expect(association.gasUsed).toBeGreaterThan(704_000n);

  const greet = (gas: bigint) => mined(wallet.sendTransaction({ to: STRANGER, value: parseEther('1'), gas }));
  expect([(await greet(21_000n)).status, (await greet(610_000n)).status, (await greet(21_000n)).status]).toEqual([
    'reverted',
    'success',
    'success',
  ]);

  const supplyKey = (...value: unknown[]) => [[16n, value]];
  const create = (keys: unknown[], period: bigint) =>
    at(HTS, HTS_ABI).write(
      'createNonFungibleToken',
      [['Art', 'ART', me, '', false, 0n, false, keys, [0n, me, period]]],
      {
        value: parseEther('10'),
      },
    );
  const inherited = supplyKey(true, zeroAddress, '0x', '0x', zeroAddress);
  await expect(create(inherited, 0n)).rejects.toThrow('INVALID_RENEWAL_PERIOD');
  await expect(create(supplyKey(false, zeroAddress, '0x', me, zeroAddress), 7_890_000n)).rejects.toThrow(
    'INVALID_SUPPLY_KEY',
  );
  await expect(create(supplyKey(false, zeroAddress, '0x', '0x', zeroAddress), 7_890_000n)).rejects.toThrow('one form');
  expect((await create(inherited, 7_890_000n)).status).toBe('success');
});

test('a market moves tokens and NFTs by allowance, and the mirror shows them', async () => {
  const { deploy, at, me, accountId, send, publicKey, mirror, ledger } = await setUp();
  const market = await deploy('Till');
  const coinId = String((await send(newToken(accountId))).tokenId);
  const art = newToken(accountId).setTokenType(sdk.TokenType.NonFungibleUnique).setInitialSupply(0);
  const artId = String((await send(art.setSupplyKey(publicKey))).tokenId);
  const mint = (...texts: string[]) =>
    send(new sdk.TokenMintTransaction({ tokenId: artId, metadata: texts.map((text) => Buffer.from(text)) }));
  const [coin, nft] = [at(longZeroAddress(coinId), erc20Abi), at(longZeroAddress(artId), erc721Abi)];
  const take = ({ address }, amount: bigint) => [
    address,
    encodeFunctionData({ abi: erc20Abi, functionName: 'transferFrom', args: [me, market.address, amount] }),
  ];
  const mayTake = async (token, amount: bigint) => (await market.read('tryCall', ...take(token, amount)))[0];

  expect(await statusOf(mint('x'.repeat(101)))).toBe('METADATA_TOO_LONG');
  expect(await statusOf(mint(...'abcdefghijk'))).toBe('BATCH_SIZE_LIMIT_EXCEEDED');
  expect((await mint('ipfs://a', 'ipfs://b', 'ipfs://c')).serials.map(Number)).toEqual([1, 2, 3]);
  expect([await mayTake(coin, 1n), await mayTake(nft, 1n)]).toEqual([false, false]);
  await expect(coin.write('transfer', [me, 1n])).rejects.toThrow('ACCOUNT_REPEATED_IN_ACCOUNT_AMOUNTS');
  await expect(nft.write('setApprovalForAll', [me, true])).rejects.toThrow('SPENDER_ACCOUNT_SAME_AS_OWNER');
  const closed = String((await send(new sdk.AccountCreateTransaction().setKeyWithoutAlias(publicKey))).accountId);
  await expect(coin.write('transfer', [longZeroAddress(closed), 0n])).rejects.toThrow('TOKEN_NOT_ASSOCIATED');
  await at(HTS, HTS_ABI).write('transferNFTs', [nft.address, [me, me], [market.address, STRANGER], [1n, 1n]]);
  expect(ledger.state.entries.at(-1)!.result).toBe('INVALID_ACCOUNT_AMOUNTS');
  await at(HTS, HTS_ABI).write('transferNFTs', [nft.address, [], [], []]);
  expect(ledger.state.entries.at(-1)!.result).toBe('EMPTY_TOKEN_TRANSFER_ACCOUNT_AMOUNTS');
  await coin.write('approve', [market.address, 10n]);
  await nft.write('approve', [market.address, 1n]);
  expect([await mayTake(coin, 11n), await mayTake(nft, 2n)]).toEqual([false, false]);
  await market.write('tryCall', take(coin, 4n));
  const { logs } = await market.write('tryCall', take(nft, 1n));
  await nft.write('setApprovalForAll', [market.address, true]);
  await send(new sdk.TokenBurnTransaction({ tokenId: artId, serials: [3] }));

  expect(logs.map(({ topics }) => topics.length)).toEqual([4]);
  expect([await coin.read('allowance', me, market.address), await mayTake(nft, 2n)]).toEqual([6n, true]);
  expect([(await nft.read('ownerOf', 1n)).toLowerCase(), await nft.read('tokenURI', 2n)]).toEqual([
    market.address,
    'ipfs://b',
  ]);
  expect(await nft.read('getApproved', 1n)).toBe(zeroAddress);

  const operator = ledger.clientOf('0.0.2', ledger.operator.key);
  const spend = async (hbar: number) => {
    const transfer = new sdk.TransferTransaction()
      .addApprovedHbarTransfer(accountId, -hbar)
      .addHbarTransfer('0.0.2', hbar);
    return statusOf((await transfer.execute(operator)).getReceipt(operator));
  };
  expect(await spend(1)).toBe('SPENDER_DOES_NOT_HAVE_ALLOWANCE');
  await send(new sdk.AccountAllowanceApproveTransaction().approveHbarAllowance(accountId, '0.0.2', 3));
  expect([await spend(2), await spend(2)]).toEqual(['SUCCESS', 'AMOUNT_EXCEEDS_ALLOWANCE']);

  const { topicId } = await send(new sdk.TopicCreateTransaction());
  for (const message of ['one', 'two']) await send(new sdk.TopicMessageSubmitTransaction({ topicId, message }));
  const replies = {
    [`/accounts/${accountId}/tokens?token.id=${coinId}`]: { tokens: [{ balance: 96 }] },
    [`/accounts/${me}/nfts`]: { nfts: [{ serial_number: 2, metadata: btoa('ipfs://b') }] },
    [`/accounts/${me}/allowances/tokens`]: { allowances: [{ spender: market.id, amount: 6, amount_granted: 10 }] },
    [`/tokens/${coinId}/balances?account.balance=lt:50`]: { balances: [{ account: market.id, balance: 4 }] },
    [`/tokens/${artId}`]: { type: 'NON_FUNGIBLE_UNIQUE', total_supply: '2' },
    [`/tokens/${artId}/nfts/1`]: { account_id: market.id },
    [`/tokens?token.id=${artId}`]: { tokens: [{ token_id: artId }] },
    [`/topics/${topicId}/messages?sequencenumber=gt:1&encoding=utf-8`]: { messages: [{ message: 'two' }] },
    [`/topics/${topicId}/messages/1`]: { message: btoa('one') },
    '/transactions?result=fail&transactiontype=tokenmint&limit=1': {
      transactions: [{ result: 'BATCH_SIZE_LIMIT_EXCEEDED' }],
    },
    '/network/exchangerate': { current_rate: { cent_equivalent: 12 } },
  };
  for (const [route, reply] of Object.entries(replies)) expect(await mirror(route), route).toMatchObject(reply);
  const { links } = await mirror(`/tokens/${artId}/nfts?limit=2`);
  expect(await mirror(links.next.replace('/api/v1', ''))).toMatchObject({
    nfts: [{ serial_number: 1 }],
    links: { next: null },
  });
});

test("the SDK deploys, calls and queries a contract, and a query's payment is no proof", async () => {
  const { client, chain, wallet, timed, at } = await setUp();
  const { abi, bytecode } = artifact('Till');
  const flow = new sdk.ContractCreateFlow().setBytecode(bytecode.slice(2)).setGas(2_000_000);
  const { contractId } = await (await flow.execute(client)).getReceipt(client);
  const pay = (hbar: number) =>
    new sdk.ContractExecuteTransaction({ contractId: contractId!, gas: 100_000, amount: hbar })
      .setFunction('pay', new sdk.ContractFunctionParameters().addString('tea'))
      .execute(client);
  const query = (functionName: string) =>
    new sdk.ContractCallQuery({ contractId: contractId!, gas: 900_000 })
      .setFunctionParameters(toBytes(encodeFunctionData({ abi, functionName })))
      .execute(client);
  const proves = async (work: () => Promise<unknown>, ledger?: object) =>
    (await prove(chain, { id: 'C1', ledger } as never, await timed(work))).result.passed;

  const record = await (await pay(2)).getRecord(client);

  expect(record.contractFunctionResult!.logs).toHaveLength(1);
  expect((await query('holdings')).getUint256(0).toNumber()).toBe(200_000_000);
  expect(await statusOf(query('spawn'))).toBe('CONTRACT_EXECUTION_EXCEPTION');
  expect(await statusOf((await pay(0)).getReceipt(client))).toBe('CONTRACT_REVERT_EXECUTED');
  expect(await at(longZeroAddress(String(contractId)), abi).read('count')).toBe(1n);
  expect(await wallet.getTransactionCount(wallet.account)).toBe(0);
  expect(await proves(() => pay(1), { contractResult: { contractId: String(contractId) } })).toBe(true);
  expect(await proves(() => query('count'))).toBe(false);
});
