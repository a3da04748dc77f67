import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { chainSchema } from '../../harness/plugins/hedera/schemas/chain.js';
import { Redactor } from '../../harness/system/redactor.js';
import { Chain } from '../../harness/plugins/hedera/chain.js';
import { keyFiles, signersFolder } from '../../harness/plugins/hedera/key-file.js';
import { loadSdk } from '../../harness/plugins/hedera/sdk.js';
import { startSimulatedLedger, type LedgerOptions } from '../../harness/plugins/hedera/simulated/index.js';
import { REPO } from './project.js';

export const sdk = loadSdk(REPO);

/** The simulated ledger in the test's own process, so that it outlives a run, which knows it as `network: local`. */
export async function localLedger(options: LedgerOptions = {}) {
  const ledger = await startSimulatedLedger(REPO, { lagMs: 50, ...options });
  onTestFinished(ledger.close);
  const { network, operator, state } = ledger;
  const { name: _name, rerouted: _rerouted, testnetNodes: _nodes, ...local } = network;
  const opening = state.balance(operator.accountId);
  return {
    ...ledger,
    settings: { network: 'local', local },
    env: { HEDERA_OPERATOR_ID: operator.accountId, HEDERA_OPERATOR_KEY: operator.key },
    /** What the operator has lost that the node did not get as fees. */
    stranded: () => opening - state.balance(operator.accountId) - state.balance('0.0.3'),
    clientOf(accountId: string, key: string) {
      const client = new sdk.Client({ network: { [network.node!]: '0.0.3' }, scheduleNetworkUpdate: false });
      return client.setOperator(accountId, sdk.PrivateKey.fromStringECDSA(key));
    },
  };
}

export type LocalLedger = Awaited<ReturnType<typeof localLedger>>;

export function scratchHome() {
  const HOME = fs.mkdtempSync(path.join(tmpdir(), 'vh-home-'));
  onTestFinished(() => fs.rmSync(HOME, { recursive: true, force: true }));
  return HOME;
}

export function keyFilesOf(env: Record<string, string | undefined>) {
  return keyFiles(signersFolder(env));
}

export async function connect(ledger: LocalLedger, keys: object = {}, variables: object = {}) {
  const env = { HOME: scratchHome(), ...ledger.env, ...variables };
  const host = { root: REPO, env, redactor: new Redactor(), signal: new AbortController().signal };
  return { env, chain: await Chain.connect(chainSchema.parse({ ...ledger.settings, ...keys }), host) };
}

/** A funded signer, and `send` to act as the app that holds its key. */
export async function fundedChain(ledger: LocalLedger, keys: object = {}) {
  const { chain, env } = await connect(ledger, keys);
  await chain.fund();
  const { accountId, privateKey } = chain.signer;
  const client = ledger.clientOf(accountId, privateKey);
  const send = async (transaction) => (await transaction.execute(client)).getReceipt(client);
  return { chain, env, accountId, client, send };
}

/** A server on loopback. `answer` gives a status and a body, or nothing to pass the request on to `upstream`. */
export async function mirrorDouble(answer: (url: string) => [number, unknown] | undefined, upstream?: string) {
  const server = http.createServer(async (request, response) => {
    const own = answer(request.url!);
    const passed = own ? undefined : await fetch(upstream + request.url!);
    response.writeHead(own?.[0] ?? passed!.status).end(own ? JSON.stringify(own[1]) : await passed!.text());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function hbarTransfer(from: string, to: string, hbar: number) {
  return new sdk.TransferTransaction().addHbarTransfer(from, -hbar).addHbarTransfer(to, hbar);
}

export function newToken(treasury: string) {
  return new sdk.TokenCreateTransaction()
    .setTokenName('Proof')
    .setTokenSymbol('PRF')
    .setInitialSupply(100)
    .setTreasuryAccountId(treasury);
}
