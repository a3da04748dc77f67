/** @module-tag slow */
import fs from 'node:fs';
import { Ajv } from 'ajv';
import { ContractFactory, JsonRpcProvider, Wallet } from 'ethers';
import { decodeErrorResult, encodeFunctionData, erc20Abi, parseAbi, parseEther } from 'viem';
import { generatePrivateKey } from 'viem/accounts';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import YAML from 'yaml';
import { ledgerSchema } from '../../harness/plugins/hedera/schemas/ledger.js';
import { Redactor } from '../../harness/system/redactor.js';
import { describeActions, prove } from '../../harness/plugins/hedera/proof.js';
import { reroutingVariables } from '../../harness/plugins/hedera/rerouting.js';
import * as peers from '../../harness/plugins/hedera/sdk.js';
import { WarmBrowser } from '../../harness/tiers/routes/warm-browser.js';
import { connect, hbarTransfer, localLedger, scratchHome, sdk } from '../support/ledger.js';
import { artifact, fundedWallet, walletOf } from '../support/wallet.js';

const HTS = '0x0000000000000000000000000000000000000167';
const STRANGER = '0x00112233445566778899aabbccddeeff00112233';
const HBAR = 100_000_000n;
/** $1 and a fifth, less the 100,000 gas. */
const TOKEN_FEE = parseEther('9.929');

describe('the relay', () => {
  test('viem deploys and pays: 18 decimals on the wire, 8 in the contract, and one balance everywhere', async () => {
    const { ledger, wallet, deploy, mirror, accountId, send } = await fundedWallet();
    const till = await deploy('Till');

    const receipt = await till.write('pay', ['tea'], { value: parseEther('1.5') });
    await send(hbarTransfer(accountId, till.id, 1));

    expect(receipt.status).toBe('success');
    const events = await wallet.getContractEvents({
      ...till,
      fromBlock: receipt.blockNumber - 2000n,
      args: { payer: wallet.account.address },
    });
    expect(events).toMatchObject([
      { transactionHash: receipt.transactionHash, args: { amount: 150_000_000n, note: 'tea' } },
    ]);
    expect(
      await wallet.getContractEvents({
        ...till,
        eventName: 'Paid',
        fromBlock: receipt.blockNumber - 2000n,
        args: { payer: STRANGER },
      }),
    ).toEqual([]);
    expect(await till.read('holdings')).toBe(250_000_000n);
    expect(await wallet.getBalance(till)).toBe(parseEther('2.5'));
    expect(await wallet.getBalance({ ...till, blockNumber: receipt.blockNumber - 1n })).toBe(0n);
    expect(BigInt((await wallet.getStorageAt({ ...till, slot: '0x0' }))!)).toBe(1n);
    const { balance } = (await mirror(`/accounts/${wallet.account.address}`)).balance;
    expect(await wallet.getBalance(wallet.account)).toBe(BigInt(balance) * 10n ** 10n);
    expect(ledger.stranded()).toBe(BigInt(balance) + 250_000_000n);
    expect(await mirror(`/contracts/results/${receipt.transactionHash}`)).toMatchObject({
      amount: 150_000_000,
      contract_id: till.id,
    });
  });

  test('a revert gives its reason and costs gas, and what Hedera would refuse is refused', async () => {
    const { ledger, wallet, deploy, mined } = await fundedWallet();
    const till = await deploy('Till');
    const before = await wallet.getBalance(wallet.account);

    await expect(till.write('pay', ['x'])).rejects.toThrow('Pay something');
    await expect(till.write('complain')).rejects.toThrow('TooLittle');
    const { status, gasUsed, effectiveGasPrice } = await till.write('complain', [], { gas: 100_000n });

    expect([status, await till.read('count')]).toEqual(['reverted', 0n]);
    expect(await wallet.getBalance(wallet.account)).toBe(before - gasUsed * effectiveGasPrice);
    const transfer = (more, from = wallet) => mined(from.sendTransaction({ to: STRANGER, gas: 30_000n, ...more }));
    await expect(transfer({ value: HBAR })).rejects.toThrow('less than one tinybar');
    await expect(transfer({ value: parseEther('200') })).rejects.toThrow('Insufficient funds');
    await expect(transfer({ nonce: 0 })).rejects.toThrow('Nonce too low');
    await expect(transfer({ gas: 20_000n })).rejects.toThrow('gas too low');
    await expect(transfer({ gasPrice: 1n })).rejects.toThrow('below the minimum');
    await expect(transfer({}, walletOf(ledger.network.relay!, generatePrivateKey()))).rejects.toThrow('has no account');
    const toSystem = await transfer({ to: `0x${'2'.padStart(40, '0')}`, value: parseEther('1') });
    expect(toSystem.status).toBe('reverted');
    const foreign = await wallet.account.signTransaction({
      chainId: 295,
      to: STRANGER,
      gas: 30_000n,
      gasPrice: 10n ** 12n,
    });
    await expect(wallet.sendRawTransaction({ serializedTransaction: foreign })).rejects.toThrow('must be 296');
    await expect(wallet.request({ method: 'debug_traceCall' } as never)).rejects.toThrow('not simulated');
    await expect(wallet.call({ to: till.address, blockNumber: 0n })).rejects.toThrow('earlier block');
    await expect(wallet.call({ to: till.address, gas: 1n })).rejects.toMatchObject({
      details: expect.stringMatching(/^INTRINSIC_GAS_TOO_LOW[^(]*$/),
    });
    const lost = await till.write('forward', [`0x${'5000'.padStart(40, '0')}`], {
      value: parseEther('1'),
      gas: 100_000n,
    });
    expect([lost.status, await wallet.getTransactionCount(wallet.account)]).toEqual(['reverted', 4]);
  });

  test('ethers deploys, calls, and hears an event', async () => {
    const { ledger, chain } = await fundedWallet();
    const provider = new JsonRpcProvider(ledger.network.relay, undefined, {
      batchMaxCount: 1,
      cacheTimeout: -1,
      pollingInterval: 50,
    });
    onTestFinished(() => provider.destroy());
    const { abi, bytecode } = artifact('Till');
    const till = await new ContractFactory(abi, bytecode, new Wallet(chain.signer.privateKey, provider)).deploy();
    await till.waitForDeployment();
    const heard = vi.fn();
    await till.on('Paid', heard);

    await (await till.pay('tea', { value: parseEther('2') })).wait(2);

    expect(await till.count()).toBe(1n);
    await vi.waitFor(
      () => expect(heard.mock.calls.map((call) => call.slice(1, 3))).toEqual([[2n * HBAR, 'tea']]),
      10_000,
    );
    await expect(till.pay('x')).rejects.toMatchObject({ reason: 'Pay something' });
    await till.removeAllListeners();
    // Its filter's last requests must end before the provider does.
    for (const method of ['eth_chainId', 'eth_blockNumber']) await provider.send(method, []);
  });

  test('with no EVM installed, a wallet that needs it brings an abort with the remedy', async () => {
    const { ledger, deploy } = await fundedWallet();
    const spy = vi.spyOn(peers, 'findPeer').mockReturnValue(undefined);
    onTestFinished(() => spy.mockRestore());
    ledger.requireEvmIfUsed();

    await expect(deploy('Till')).rejects.toThrow('none is installed');

    expect(ledger.requireEvmIfUsed).toThrow('npm i -D @ethereumjs/vm');
  });

  test("our browser finds each new ledger at testnet's addresses", async () => {
    const warm = new WarmBrowser();
    onTestFinished(() => warm.close());
    for (const operatorHbar of [7, 8]) {
      const { network } = await localLedger({ operatorHbar });
      const { browser, launch } = await warm.get({
        PATH: process.env.PATH,
        HOME: scratchHome(),
        ...reroutingVariables(network),
      });
      // Without this, the page would address the real network.
      expect(launch.args.join()).toContain(`MAP testnet.hashio.io ${network.rerouted}`);
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      await page.goto(network.mirror);

      const seen = await page.evaluate(async () => {
        const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'eth_chainId' });
        const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
        const { result } = await (await fetch('https://testnet.hashio.io/api', post)).json();
        const { balance } = await (await fetch('https://testnet.mirrornode.hedera.com/api/v1/accounts/0.0.2')).json();
        return [Number(result), balance.balance];
      });

      expect(seen).toEqual([296, operatorHbar * 1e8]);
    }
  });
});

describe('the token service', () => {
  test('a contract creates, mints and transfers a token, which the SDK, the mirror and ERC-20 all see', async () => {
    const { wallet, deploy, at, mirror, accountId, send } = await fundedWallet();
    const me = wallet.account.address;
    await expect(deploy('Mint')).rejects.toThrow('No fee');
    const mint = await deploy('Mint', TOKEN_FEE + parseEther('2'));
    const token = at(await mint.read('token'), erc20Abi);
    const tokenId = `0.0.${BigInt(token.address)}`;

    const { transactionHash } = await mint.write('mint', [5n]);
    await mint.write('mintAndCatch');
    await mint.write('move', [mint.address, me, 30n]);
    const { logs } = await token.write('transfer', [STRANGER, 4n]);
    await send(
      new sdk.TransferTransaction().addTokenTransfer(tokenId, accountId, -1).addTokenTransfer(tokenId, '0.0.2', 1),
    );

    const reads = [['name'], ['decimals'], ['totalSupply'], ['balanceOf', me], ['balanceOf', STRANGER]] as const;
    expect(await Promise.all(reads.map((call) => token.read(...call)))).toEqual(['Stamp', 2, 105n, 25n, 4n]);
    expect(logs).toMatchObject([{ address: token.address.toLowerCase() }]);
    expect(await wallet.getBalance(mint)).toBe(parseEther('2'));
    expect(await mirror(`/tokens/${tokenId}`)).toMatchObject({ total_supply: '105', treasury_account_id: mint.id });
    const { timestamp } = await mirror(`/contracts/results/${transactionHash}`);
    const [{ transaction_id: id }] = (await mirror(`/transactions?timestamp=${timestamp}`)).transactions;
    expect((await mirror(`/transactions/${id}`)).transactions).toMatchObject([
      { name: 'ETHEREUMTRANSACTION', nonce: 0 },
      { name: 'TOKENMINT', nonce: 1, parent_consensus_timestamp: timestamp },
    ]);
  });

  test('it needs keys and associations as Hedera does, and says what is not simulated', async () => {
    const { wallet, deploy, at, send } = await fundedWallet();
    const [mint, till] = [await deploy('Mint', TOKEN_FEE), await deploy('Till')];
    const token = await mint.read('token');
    const abi = parseAbi([
      'function mintToken(address, uint64, bytes[]) returns (int64, int64, int64[])',
      'function associateToken(address, address) returns (int64)',
      'function pauseToken(address)',
    ]);
    const { Status } = sdk;
    const codeOf = (status) => BigInt(status.valueOf());

    expect((await at(HTS, abi).read('mintToken', token, 1n, []))[0]).toBe(
      codeOf(Status.InvalidFullPrefixSignatureForPrecompile),
    );
    await expect(send(new sdk.TokenMintTransaction({ tokenId: `0.0.${BigInt(token)}`, amount: 1 }))).rejects.toThrow(
      'INVALID_SIGNATURE',
    );
    expect((await mint.read('mint', -1n))[0]).toBe(codeOf(Status.InvalidTokenMintAmount));
    const { accountId: closed } = await send(
      new sdk.AccountCreateTransaction().setKeyWithoutAlias(sdk.PrivateKey.generateECDSA().publicKey),
    );
    expect(await mint.read('move', mint.address, `0x${closed.toEvmAddress()}`, 1n)).toBe(
      codeOf(Status.TokenNotAssociatedToAccount),
    );
    await till.write('tryCall', [
      HTS,
      encodeFunctionData({ abi, functionName: 'associateToken', args: [till.address, token] }),
    ]);
    expect(await mint.read('move', mint.address, till.address, 1n)).toBe(22n);
    await mint.write('move', [mint.address, wallet.account.address, 9n]);
    expect(await mint.read('move', wallet.account.address, mint.address, 1n)).toBe(
      codeOf(Status.SpenderDoesNotHaveAllowance),
    );
    await expect(at(token, erc20Abi).write('transfer', [mint.address, 10n])).rejects.toThrow(
      'INSUFFICIENT_TOKEN_BALANCE',
    );

    await expect(
      at(HTS, abi).write('associateToken', [wallet.account.address, token], { value: parseEther('1') }),
    ).rejects.toThrow('only creating a token takes HBAR');
    await expect(at(HTS, abi).write('pauseToken', [token])).rejects.toThrow('of the token service is not simulated');
    const [ok, data] = await till.read('tryCall', HTS.replace('167', '169'), '0xd83bf9a1');
    expect([ok, decodeErrorResult({ data }).args]).toEqual([false, ['The system contract at 0x169 is not simulated']]);
  });
});

describe("proof of a wallet's transaction", () => {
  async function setUp() {
    const funded = await fundedWallet();
    /** Checks that `work` meets each of `met`, and none of `unmet`. */
    const check = async (work: () => Promise<unknown>, met: object[], unmet: object[]) => {
      const timed = await funded.timed(work);
      for (const expectation of [...met, ...unmet]) {
        const { result } = await prove(
          funded.chain,
          { id: 'C1', ledger: ledgerSchema.parse(expectation) } as never,
          timed,
        );
        expect(result.passed, JSON.stringify(expectation)).toBe(met.includes(expectation));
      }
      return describeActions(await funded.chain.activity(timed), new Redactor());
    };
    return { ...funded, check };
  }
  const type = (transactionType: string) => ({ transactionType });
  const PAID = 'Paid(address indexed payer, uint256 amount, string note)';

  test('a deployment, a call and a transfer each meet their own type, and an event its values', async () => {
    const { check, deploy, wallet, at } = await setUp();
    let till;
    await check(
      async () => (till = await deploy('Till')),
      [type('CONTRACTCREATEINSTANCE')],
      [type('CONTRACTCALL'), { contractResult: {} }],
    );
    const event = (more) => ({ contractEvent: { signature: PAID, ...more } });
    await check(
      () => till.write('pay', ['tea'], { value: parseEther('2') }),
      [
        type('CONTRACTCALL'),
        type('ETHEREUMTRANSACTION'),
        { contractResult: { contractId: till.id } },
        { hbarTransfer: { to: till.address, amount: 2 } },
        event({ contractId: till.id, args: { payer: wallet.account.address.toLowerCase(), amount: 2e8, note: 'tea' } }),
      ],
      [
        type('CRYPTOTRANSFER'),
        event({ args: { note: 'Tea' } }),
        event({ contractId: '0.0.9' }),
        { contractEvent: { signature: 'Refunded(address indexed payer, uint256 amount, string note)' } },
      ],
    );
    await check(
      () => wallet.sendTransaction({ to: STRANGER, value: parseEther('1') }),
      [type('CRYPTOTRANSFER'), { hbarTransfer: { to: STRANGER, amount: 1 } }],
      [type('CONTRACTCALL'), event({})],
    );
    const toNobody = await check(
      () => at(STRANGER, till.abi).write('pay', ['to nobody']),
      [],
      [{}, type('CONTRACTCALL'), type('CRYPTOTRANSFER'), { contractResult: {} }],
    );
    expect(toNobody).toContain('there is no contract at that address');
  });

  test("a call that ignores the token service's failure is no successful transaction", async () => {
    const { check, deploy } = await setUp();
    const mint = await deploy('Mint', TOKEN_FEE);

    await check(() => mint.write('mint', [1n]), [{}], []);
    expect(await check(() => mint.write('mint', [-1n]), [], [{}])).toContain('INVALID_TOKEN_MINT_AMOUNT');
  });

  test('gas, a refunded value and the fee for a new account are no transfer', async () => {
    const { check, deploy, send, accountId } = await setUp();
    const till = await deploy('Till');
    await check(
      () => till.write('refund', [], { value: parseEther('0.001') }),
      [type('CONTRACTCALL')],
      [{ hbarTransfer: {} }],
    );
    await check(() => deploy('Mint', TOKEN_FEE), [type('TOKENCREATION')], [{ hbarTransfer: {} }]);
    await check(
      () => send(hbarTransfer(accountId, STRANGER, 1)),
      [{ hbarTransfer: { amount: 1 } }],
      [{ hbarTransfer: { atLeast: 1.0001 } }, { hbarTransfer: { to: '0.0.3' } }],
    );
    await check(
      () => send(hbarTransfer(accountId, '0.0.3', 1)),
      [{ hbarTransfer: { amount: 1 } }, { hbarTransfer: { to: '0.0.3', amount: 1 } }],
      [{ hbarTransfer: { atLeast: 1.0001 } }],
    );
  });

  test('tokens count to the last digit, of an ERC-20 and of the ledger, and only once', async () => {
    const { check, deploy, at, wallet } = await setUp();
    const [coin, mint] = [await deploy('Coin'), await deploy('Mint', TOKEN_FEE)];
    const [exact, near] = ['9007199254740993', '9007199254740992'];
    const token = at(await mint.read('token'), erc20Abi);
    await mint.write('mint', [BigInt(exact)]);
    await check(
      () => mint.write('move', [mint.address, wallet.account.address, BigInt(exact)]),
      [],
      [{ tokenTransfer: {} }],
    );

    for (const [{ write }, tokenId] of [
      [coin, coin.id],
      [token, `0.0.${BigInt(token.address)}`],
    ] as const) {
      await check(
        () => write('transfer', [STRANGER, BigInt(exact)]),
        [{ tokenTransfer: { tokenId, to: STRANGER, amount: exact } }, { tokenTransfer: { amount: exact } }],
        [
          { tokenTransfer: { amount: near } },
          { tokenTransfer: { to: '0.0.2' } },
          { tokenTransfer: { tokenId: '0.0.9' } },
        ],
      );
    }
    await check(() => coin.write('transfer', [STRANGER, 10n ** 23n]), [{ tokenTransfer: { amount: 1e23 } }], []);
    for (const to of [wallet.account.address, `0x${'0'.repeat(40)}`])
      await check(() => coin.write('transfer', [to, 1n]), [], [{ tokenTransfer: {} }]);
  });

  test('a reverted call proves nothing, and its reason is put in words', async () => {
    const { check, deploy } = await setUp();
    const till = await deploy('Till');
    const revert = (name, args) =>
      check(() => till.write(name, args, { gas: 100_000n }), [], [{}, type('CONTRACTCALL')]);

    expect(await revert('pay', ['x'])).toContain('CONTRACT_REVERT_EXECUTED: Pay something');
    expect(await revert('complain', [])).toMatch(/the custom error 0x[\da-f]{8}\(-5\)/);
  });

  test.for([
    [{ tokenTransfer: { amount: Number('1000000000000000123') } }, 'more digits'],
    [{ tokenTransfer: { amount: 1.5 } }, 'whole number'],
    [{ contractEvent: { signature: 'Paid' } }, 'not the signature'],
    [{ contractEvent: { signature: PAID, args: { amuont: 1 } } }, 'cannot be read'],
    [{ contractEvent: { signature: 'Named(string indexed name)', args: { name: 'x' } } }, 'cannot be read'],
  ] as const)('%j is refused', ([expectation, message]) => {
    expect(ledgerSchema.safeParse(expectation).error?.message).toContain(message);
  });
});

test("a faucet's hollow account can be the operator, but only with its own key", async () => {
  const { ledger, wallet } = await fundedWallet();
  const key = generatePrivateKey();
  const { address } = walletOf(ledger.network.relay!, key).account;
  await wallet.sendTransaction({ to: address, value: parseEther('20') });
  const account = () => ledger.state.find(address.toLowerCase())!;
  const withKey = async (HEDERA_OPERATOR_KEY: string) =>
    (await connect(ledger, {}, { HEDERA_OPERATOR_ID: account().id, HEDERA_OPERATOR_KEY })).chain;
  expect(account().key).toBeUndefined();

  await expect((await withKey(generatePrivateKey())).fund()).rejects.toThrow('is not the key of the operator');
  const chain = await withKey(key);
  await chain.fund();

  expect((await chain.close())?.state).toBe('deleted');
});

// The file is `rest/api/v1/openapi.yml` of hiero-ledger/hiero-mirror-node.
test.runIf(process.env.MIRROR_OPENAPI)("the mirror's replies fit its OpenAPI description", async () => {
  const api = YAML.parse(fs.readFileSync(process.env.MIRROR_OPENAPI!, 'utf8'));
  const { mirror, deploy, wallet, accountId } = await fundedWallet();
  const [till, mint] = [await deploy('Till'), await deploy('Mint', TOKEN_FEE)];
  const { transactionHash: hash } = await till.write('pay', ['tea'], { value: parseEther('1') });
  await till.write('complain', [], { gas: 100_000n });
  await mint.write('move', [mint.address, wallet.account.address, 1n]);
  const [{ transaction_id: id }] = (await mirror('/transactions?limit=1')).transactions;
  // With `nullable` beside `allOf`, OpenAPI 3.0 is not JSON Schema. A field that the file does not name is a fault too.
  const components = JSON.parse(JSON.stringify(api.components), (_, node) =>
    node?.nullable ? { anyOf: [{ ...node, nullable: undefined }, { type: 'null' }] } : node,
  );
  const ajv = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false, allErrors: true });
  const keysIn = (value): string[] =>
    value && typeof value === 'object'
      ? Object.entries(value).flatMap(([key, inner]) => [...(Array.isArray(value) ? [] : [key]), ...keysIn(inner)])
      : [];

  for (const [template, value] of [
    ['/contracts/results'],
    ['/contracts/results/logs'],
    ['/contracts/results/{transactionIdOrHash}', hash],
    ['/contracts/{contractIdOrAddress}', till.address],
    ['/contracts/{contractIdOrAddress}/results', till.id],
    ['/contracts/{contractIdOrAddress}/results/logs', till.id],
    ['/transactions'],
    ['/transactions/{transactionId}', id],
    ['/accounts/{idOrAliasOrEvmAddress}/tokens', accountId],
    ['/tokens/{tokenId}', await mint.read('token')],
    ['/blocks'],
  ]) {
    const reply = await mirror(template.replace(/{.*}/, value));
    const { schema } = api.paths[`/api/v1${template}`].get.responses[200].content['application/json'];
    const validate = ajv.compile({ ...schema, components });
    expect.soft(validate(reply) || validate.errors, template).toBe(true);
    expect.soft(reply._status ?? Object.values(reply)[0], template).not.toEqual(reply._status ?? []);
    expect
      .soft(
        keysIn(reply).filter((key) => !keysIn(api.components.schemas).includes(key)),
        template,
      )
      .toEqual([]);
  }
});
