import { json } from 'node:stream/consumers';
import { collect } from './collect.js';
import { askFacilitator } from './facilitator.js';

const NETWORK = 'hedera:testnet';
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64');

async function requirements() {
  const { extra } = (await askFacilitator('/supported')).kinds.find(({ network }) => network === NETWORK);
  const payTo = process.env.X402_PAY_TO;
  return {
    scheme: 'exact',
    network: NETWORK,
    amount: '10000000',
    asset: '0.0.0',
    payTo,
    maxTimeoutSeconds: 120,
    extra,
  };
}

async function answer(request) {
  const paymentRequirements = await requirements();
  const demand = (error) => {
    const resource = { url: `http://${request.headers.host}/api/count`, mimeType: 'application/json' };
    const required = { x402Version: 2, error, resource, accepts: [paymentRequirements] };
    return [402, required, { 'payment-required': encode(required) }];
  };
  const signature = request.headers['payment-signature'];
  if (!signature) return demand('A call costs 0.1 HBAR.');

  let paymentPayload, words;
  try {
    paymentPayload = JSON.parse(Buffer.from(signature, 'base64').toString());
    words = (await json(request)).text.split(/\s+/).filter(Boolean).length;
  } catch {
    return [400, { error: 'The payment or the text is malformed.' }];
  }
  const settlement = await collect({ x402Version: 2, paymentPayload, paymentRequirements });
  return settlement.success
    ? [200, { words }, { 'payment-response': encode(settlement) }]
    : demand(settlement.errorReason);
}

export async function count(request, response) {
  const [status, body, headers] = await answer(request).catch(() => [
    502,
    { error: 'The facilitator does not answer.' },
  ]);
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
