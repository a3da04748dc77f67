import { spawn } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../harness/system/ports.js';
import { networkVariables } from '../../harness/plugins/hedera/network.js';
import { fundedChain, hbarTransfer, localLedger, sdk } from '../support/ledger.js';
import { REPO } from '../support/project.js';

test("the example's facilitator settles an exact payment once, and no other", async () => {
  const ledger = await localLedger();
  const { chain, accountId, send } = await fundedChain(ledger);
  const port = await freePort();
  const script = path.join(REPO, 'examples/x402-api/facilitator/server.js');
  const child = spawn(process.execPath, [script, String(port)], { env: networkVariables(ledger.network) });
  onTestFinished(() => void child.kill());
  const ask = async (route: string, body?: object) =>
    (await fetch(`http://127.0.0.1:${port}${route}`, body && { method: 'POST', body: JSON.stringify(body) })).json();
  const { address } = await vi.waitFor(() => ask('/address'), 60_000);
  await send(hbarTransfer(accountId, address, 1));
  await chain.catchUp();
  const [{ extra, scheme, network }] = (await ask('/supported')).kinds;
  const accepted = { scheme, network, extra, amount: '100000000', asset: '0.0.0', payTo: '0.0.2' };
  const id = sdk.TransactionId.generate(extra.feePayer);
  const paying = async (transfer, key = sdk.PrivateKey.fromStringECDSA(chain.signer.privateKey)) => {
    // As the official client's `freezeWith` does, it has a body for each of several nodes.
    transfer.setTransactionId(id).setNodeAccountIds([5, 3, 4].map((node) => new sdk.AccountId(node)));
    const transaction = Buffer.from((await transfer.freeze().sign(key)).toBytes()).toString('base64');
    return { paymentRequirements: accepted, paymentPayload: { x402Version: 2, accepted, payload: { transaction } } };
  };

  for (const wrong of [
    paying(hbarTransfer(accountId, '0.0.2', 0.5)),
    paying(hbarTransfer(accountId, '0.0.3', 1)),
    paying(hbarTransfer(extra.feePayer, '0.0.2', 1)),
    paying(hbarTransfer(accountId, '0.0.2', 1), sdk.PrivateKey.generateECDSA()),
    paying(new sdk.TopicCreateTransaction()),
  ])
    expect(await ask('/verify', await wrong)).toEqual({ isValid: false, invalidReason: 'invalid_payload' });
  const payment = await paying(hbarTransfer(accountId, '0.0.2', 1));
  const parts = [payment, await paying(hbarTransfer(extra.feePayer, accountId, 0.5))].map(({ paymentPayload }) =>
    Buffer.from(paymentPayload.payload.transaction, 'base64'),
  );
  const payload = { transaction: Buffer.concat(parts).toString('base64') };
  const mixed = { ...payment, paymentPayload: { ...payment.paymentPayload, payload } };
  expect(await ask('/verify', mixed)).toEqual({ isValid: false, invalidReason: 'invalid_payload' });
  expect(await ask('/settle', payment)).toMatchObject({ success: true, payer: accountId });
  expect(await ask('/settle', payment)).toMatchObject({ success: false, errorReason: 'invalid_transaction_state' });
});
