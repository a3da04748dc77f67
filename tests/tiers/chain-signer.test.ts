import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parseEcdsaKey } from '../../harness/plugins/hedera/keys.js';
import { sweepLeftovers } from '../../harness/plugins/hedera/leftovers.js';
import { findSdk } from '../../harness/plugins/hedera/sdk.js';
import { Connection } from '../../harness/plugins/hedera/connection.js';
import { cryptoCreateAccount } from '../../harness/plugins/hedera/simulated/accounts.js';
import { Rejection } from '../../harness/plugins/hedera/simulated/state.js';
import {
  connect,
  fundedChain,
  hbarTransfer,
  keyFilesOf,
  localLedger,
  mirrorDouble,
  newToken,
  scratchHome,
  sdk,
} from '../support/ledger.js';

const HBAR = 100_000_000n;

/** Makes a key file look as a killed run leaves it: its owner is a process that is no more. */
function orphan(file: string, changes: object = {}) {
  const record = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(file, JSON.stringify({ ...record, owner: { pid: process.pid, birth: 'earlier' }, ...changes }));
}

describe('the operator', () => {
  test('an ECDSA key is read in every usual form', () => {
    const key = sdk.PrivateKey.generateECDSA();
    const raw = key.toStringRaw();
    for (const form of [raw, `0x${raw}`, `"0x${raw.toUpperCase()}"\n`, `'${raw}'`, key.toStringDer()])
      expect(parseEcdsaKey(form, 'KEY')).toBe(raw);

    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'secp256k1' });
    const scalar = Buffer.from(privateKey.export({ format: 'jwk' }).d!, 'base64url').toString('hex');
    for (const type of ['sec1', 'pkcs8'] as const)
      expect(parseEcdsaKey(privateKey.export({ format: 'der', type }).toString('hex'), 'KEY')).toBe(scalar);
  });

  const other = sdk.PrivateKey.generateECDSA().toStringRaw();
  test.for([
    [
      { HEDERA_OPERATOR_ID: '', HEDERA_OPERATOR_KEY: undefined },
      'HEDERA_OPERATOR_ID and HEDERA_OPERATOR_KEY are not set.',
    ],
    [{ HEDERA_OPERATOR_ID: other }, 'HEDERA_OPERATOR_ID does not hold an account id.'],
    [{ HEDERA_OPERATOR_KEY: sdk.PrivateKey.generateED25519().toStringDer() }, 'holds an ED25519 key'],
    [{ HEDERA_OPERATOR_KEY: other.slice(1) }, 'does not hold an ECDSA private key'],
    [{ HEDERA_OPERATOR_KEY: 'f'.repeat(64) }, 'does not hold an ECDSA private key'],
    [{ HEDERA_OPERATOR_KEY: other }, 'HEDERA_OPERATOR_KEY is not the key of the operator 0.0.2.'],
    [{ HEDERA_OPERATOR_ID: '0.0.999' }, 'The operator 0.0.999 does not exist on local.'],
    [{ HEDERA_OPERATOR_ID: '0.0.3' }, 'is not an ECDSA account: its key is ED25519'],
    [{}, 'The operator 0.0.2 has 11 HBAR, and needs 12 HBAR'],
  ] as const)('fault %# has its own message, which holds no key', async ([variables, message]) => {
    const ledger = await localLedger({ operatorHbar: 11 });

    const error = await connect(ledger, {}, variables)
      .then(({ chain }) => chain.fund())
      .catch((error) => error);

    expect(error).toMatchObject({ code: 'infrastructure', message: expect.stringContaining(message) });
    expect(error.message).not.toMatch(/[\da-f]{32}/);
    expect(ledger.state.accounts.size).toBe(2);
  });

  test("the project's own SDK, under its new name, comes first", () => {
    const root = fs.realpathSync(scratchHome());
    const entry = path.join(root, 'node_modules/@hiero-ledger/sdk/index.js');
    fs.mkdirSync(path.dirname(entry), { recursive: true });
    fs.writeFileSync(entry, '');
    expect(findSdk(root)).toBe(entry);
  });
});

describe('the signer', () => {
  test('it is funded, seen by the mirror, topped up, and deleted', async () => {
    const ledger = await localLedger({ lagMs: 300 });
    const { chain, env, accountId, send } = await fundedChain(ledger);
    expect(chain.signer.privateKey).toMatch(/^0x[\da-f]{64}$/);
    expect(await chain.mirror.account(chain.signer.record.evmAddress)).toMatchObject({
      account: accountId,
      balance: { balance: 1_000_000_000n },
    });

    await send(hbarTransfer(accountId, '0.0.2', 4));
    await chain.signer.topUp(chain.mirror);
    expect(ledger.state.balance(accountId)).toBe(10n * HBAR);

    expect(await chain.close()).toMatchObject({ state: 'deleted' });
    expect([ledger.stranded(), keyFilesOf(env)]).toEqual([0n, []]);
  });

  test('its key is on disk, for its owner alone, before anything is sent', async () => {
    const { chain, env } = await connect(await localLedger());
    const spy = vi.spyOn(Connection.prototype, 'send').mockRejectedValue(new Error('stopped'));
    onTestFinished(() => spy.mockRestore());

    await expect(chain.fund()).rejects.toThrow('stopped');

    expect(keyFilesOf(env).map((file) => fs.statSync(file).mode & 0o777)).toEqual([0o600]);
  });

  test('a throttled transaction is sent anew, and is not held against the operator', async () => {
    const ledger = await localLedger();
    const throttle = (): never => {
      throw new Rejection('THROTTLED_AT_CONSENSUS');
    };
    const spy = vi.spyOn(cryptoCreateAccount, 'apply').mockImplementationOnce(throttle);
    onTestFinished(() => spy.mockRestore());

    await fundedChain(ledger);

    expect(ledger.state.entries.slice(1).map(({ result }) => result)).toEqual(['THROTTLED_AT_CONSENSUS', 'SUCCESS']);
  });

  test('it is not funded if its key cannot be saved', async () => {
    const ledger = await localLedger();
    const file = path.join(scratchHome(), 'file');
    fs.writeFileSync(file, '');
    const { chain } = await connect(ledger, {}, { XDG_STATE_HOME: file });

    await expect(chain.fund()).rejects.toThrow('cannot be saved, so it was not funded');
    expect(ledger.state.accounts.size).toBe(2);
  });

  test('a treasury cannot be deleted, and its HBAR still comes back', async () => {
    const ledger = await localLedger({ lagMs: 300 });
    const { chain, env, accountId, send } = await fundedChain(ledger);
    await send(newToken(accountId));

    expect(await chain.close()).toMatchObject({
      state: 'emptied',
      message: expect.stringContaining('ACCOUNT_IS_TREASURY'),
    });
    expect([ledger.stranded(), keyFilesOf(env)]).toEqual([0n, []]);
  });

  test(
    'when the node is gone, the sweep gives up soon and keeps the key',
    { tags: 'slow', timeout: 60_000 },
    async () => {
      const ledger = await localLedger();
      const { chain, env } = await fundedChain(ledger);
      ledger.close();

      expect(await chain.close()).toMatchObject({
        state: 'kept',
        message: expect.stringContaining('cannot be reached'),
      });
      expect(keyFilesOf(env)).toHaveLength(1);
    },
  );
});

describe('what a killed run leaves', () => {
  test("a live run's signer is left alone; a dead one's is found by address, with no receipt", async () => {
    const ledger = await localLedger();
    const { chain, env } = await fundedChain(ledger);
    expect(await sweepLeftovers(env)).toEqual([]);

    orphan(chain.signer.file, { accountId: undefined });
    expect(await sweepLeftovers({ HOME: env.HOME })).toMatchObject([
      { state: 'kept', message: expect.stringContaining('not set') },
    ]);
    expect(await sweepLeftovers({ ...env, HEDERA_OPERATOR_ID: '0.0.3' })).toMatchObject([{ state: 'kept' }]);
    expect(await sweepLeftovers(env)).toMatchObject([{ state: 'deleted' }]);
    expect([ledger.stranded(), keyFilesOf(env)]).toEqual([0n, []]);
  });

  test('a key with no account is kept for as long as its creation could still arrive', async () => {
    const { chain, env } = await fundedChain(await localLedger());
    const unborn = { accountId: undefined, evmAddress: `0x${'a'.repeat(40)}` };

    orphan(chain.signer.file, unborn);
    expect(await sweepLeftovers(env)).toMatchObject([{ state: 'kept' }]);
    orphan(chain.signer.file, { createdAt: new Date(Date.now() - 200_000).toISOString() });
    expect(await sweepLeftovers(env)).toMatchObject([{ state: 'gone' }]);
  });

  test('with sweepBack off, neither this run nor the next sweeps, but cleaning does', async () => {
    const ledger = await localLedger();
    const { chain, env } = await fundedChain(ledger, { sweepBack: false });
    expect(await chain.close()).toMatchObject({ state: 'kept' });
    orphan(chain.signer.file);

    expect(await (await connect(ledger, {}, env)).chain.sweepEarlierRuns()).toEqual([]);
    expect(ledger.stranded()).toBe(10n * HBAR);
    await sweepLeftovers(env);
    expect(ledger.stranded()).toBe(0n);
  });
});

describe('a flaky network', () => {
  /** A mirror that answers this many questions about accounts with 404, once `lie` is called. */
  async function withLaggingReplica(ledger, lies: number) {
    let left = 0;
    const mirror = await mirrorDouble(
      (url) => (url.includes('/accounts/') && left-- > 0 ? [404, {}] : undefined),
      ledger.network.mirror,
    );
    return { keys: { local: { ...ledger.settings.local, mirror } }, lie: () => (left = lies) };
  }

  test('a 404 is not taken for an empty account', async () => {
    const ledger = await localLedger();
    const { keys, lie } = await withLaggingReplica(ledger, 2);
    const { chain, accountId, send } = await fundedChain(ledger, keys);
    await send(newToken(accountId));
    lie();

    expect(await chain.close()).toMatchObject({ state: 'emptied' });
    expect(ledger.stranded()).toBe(0n);
  });

  test("nor for a killed run's signer being gone; only the node's word is", async () => {
    const ledger = await localLedger();
    const { keys, lie } = await withLaggingReplica(ledger, Infinity);
    const { chain, env } = await fundedChain(ledger, keys);
    orphan(chain.signer.file);
    const keyFile = fs.readFileSync(chain.signer.file);
    lie();

    expect(await sweepLeftovers(env)).toMatchObject([{ state: 'deleted' }]);
    expect(ledger.stranded()).toBe(0n);
    fs.writeFileSync(chain.signer.file, keyFile);
    expect(await sweepLeftovers(env)).toMatchObject([{ state: 'gone' }]);
  });

  test('an answer that comes too late funds one signer, once', async () => {
    const ledger = await localLedger();
    let stalledUntil = 0;
    const proxy = net.createServer((near) => {
      const far = net.connect(Number(ledger.network.node!.split(':')[1]), '127.0.0.1');
      near
        .on('error', () => {})
        .pipe(far)
        .on('error', () => {});
      far.on('data', (chunk) => {
        // The first status of a call, which comes after the node has taken the transaction.
        if (!stalledUntil && ledger.state.accounts.size > 2) stalledUntil = Date.now() + 3500;
        if (Date.now() >= stalledUntil) return void near.write(chunk);
        far.pause();
        setTimeout(() => near.write(chunk, () => far.resume()), stalledUntil - Date.now());
      });
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const node = `127.0.0.1:${(proxy.address() as net.AddressInfo).port}`;

    const { chain } = await fundedChain(ledger, { local: { ...ledger.settings.local, node } });

    expect([stalledUntil > 0, ledger.state.accounts.size]).toEqual([true, 3]);
    expect(await chain.close()).toMatchObject({ state: 'deleted' });
  });
});
