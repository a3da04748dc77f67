// An x402 facilitator: it verifies a payment that a client signed, then adds its own signature and pays the fee.
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { PrivateKey } from '@hashgraph/sdk';
import { findAccount, newClient } from './network.js';
import { Invalid, KIND, verify } from './verify.js';

const key = PrivateKey.generateECDSA();
const address = `0x${key.publicKey.toEvmAddress()}`;
const client = newClient();
const settledIds = new Set();

const feePayer = async () => (await findAccount(address))?.account;
const reasonOf = (error, otherwise) => (error instanceof Invalid ? error.message : otherwise);

const ROUTES = {
  // Not part of x402: where fund.js sends the HBAR for fees.
  'GET /address': () => ({ address }),

  async 'GET /supported'() {
    const account = await feePayer();
    const kinds = account ? [{ ...KIND, extra: { feePayer: account } }] : [];
    return { kinds, extensions: [], signers: { 'hedera:*': account ? [account] : [] } };
  },

  async 'POST /verify'(request) {
    try {
      const { payer } = await verify(await json(request), await feePayer(), settledIds);
      return { isValid: true, payer };
    } catch (error) {
      return { isValid: false, invalidReason: reasonOf(error, 'unexpected_verify_error') };
    }
  },

  async 'POST /settle'(request) {
    const { network } = KIND;
    try {
      const { transaction, payer } = await verify(await json(request), await feePayer(), settledIds);
      const id = String(transaction.transactionId);
      settledIds.add(id);
      await (await (await transaction.sign(key)).execute(client)).getReceipt(client);
      // The protocol calls the id `transaction`, and its Hedera scheme `transactionId`.
      return { success: true, transaction: id, transactionId: id, network, payer };
    } catch (error) {
      return { success: false, errorReason: reasonOf(error, 'unexpected_settle_error'), transaction: '', network };
    }
  },
};

http
  .createServer(async (request, response) => {
    const answer = await ROUTES[`${request.method} ${request.url}`]?.(request);
    response.writeHead(answer ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(answer ?? {}));
  })
  .listen(Number(process.argv[2]), '127.0.0.1');
