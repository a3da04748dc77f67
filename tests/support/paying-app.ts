import fs from 'node:fs';
import path from 'node:path';
import { findSdk } from '../../harness/plugins/hedera/sdk.js';
import { REPO } from './project.js';

/** Source that defines `pay(key, hbar)`, a transfer to the operator through the real SDK. */
export const PAY = `
  const { Client, PrivateKey, TransferTransaction } = require(${JSON.stringify(findSdk(REPO))});
  async function pay(text, hbar) {
    const { env } = process, key = PrivateKey.fromStringECDSA(text);
    const { account } = await (await fetch(env.HARNESS_HEDERA_MIRROR_URL + '/api/v1/accounts/0x' + key.publicKey.toEvmAddress())).json();
    const client = new Client({ network: { [env.HARNESS_HEDERA_NODE]: env.HARNESS_HEDERA_NODE_ACCOUNT_ID }, scheduleNetworkUpdate: false });
    const transfer = new TransferTransaction().addHbarTransfer(account, -hbar).addHbarTransfer('0.0.2', hbar);
    await (await transfer.execute(client.setOperator(account, key))).getReceipt(client).finally(() => client.close());
  }`;

/** Its button pays `hbar`, and says "Paid" whatever came of that. It is careless with the key that its first script reads. */
export function payingApp(hbar: number) {
  return `${PAY}
  require('node:http').createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://app');
    if (pathname === '/pay') return response.end(await pay(searchParams.get('key'), ${hbar}).catch(() => {}));
    response.setHeader('content-type', 'text/html').end(\`<script>const key = localStorage.getItem('burnerWallet.pk'); console.log(key)</script>
      <h1>A page that pays the operator</h1><p id="wallet"></p><p id="server">${'$'}{process.env.APP_SIGNER}</p><p id="result"></p>
      <button onclick="fetch('/pay?key=' + key).then(() => result.textContent = 'Paid')">Pay</button>
      <script>wallet.textContent = key ? 'Wallet ' + key : 'No wallet'</script>\`);
  }).listen(process.env.PORT, '127.0.0.1');`;
}

export const PAYS = {
  statement: 'Pay sends 1 HBAR.',
  executableWithTestSigner: true,
  ledger: { hbarTransfer: { amount: 1 } },
};

export const PRESS_PAY = `
  await use('browser_navigate', { url: '/' });
  await use('browser_click', { target: 'button' });
  await use('verify_text', { target: '#result', equals: 'Paid' });`;

/** The files under a folder that hold one of these texts. */
export function filesHolding(folder: string, ...texts: string[]) {
  return fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const file = path.join(folder, name);
    return fs.lstatSync(file).isFile() && texts.some((text) => fs.readFileSync(file, 'latin1').includes(text));
  });
}
