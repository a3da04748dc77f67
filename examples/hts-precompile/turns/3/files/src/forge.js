import { parseEther } from 'viem';
import { connect, MIRROR } from './network.js';

const client = connect(localStorage.getItem('burnerWallet.pk'));
const forge = await (await fetch('/deployment.json')).json();
const read = (functionName, ...args) => client.readContract({ ...forge, functionName, args });

export const owner = client.account?.address;

export async function listTokens() {
  const addresses = await read('tokens');
  return Promise.all(
    addresses.toReversed().map(async (address) => {
      const token = await (await fetch(`${MIRROR}/tokens/0.0.${BigInt(address)}`)).json();
      return { ...token, address, creator: await read('creatorOf', address) };
    }),
  );
}

async function send(functionName, args, value) {
  const hash = await client.writeContract({ ...forge, functionName, args, value });
  const { status } = await client.waitForTransactionReceipt({ hash });
  if (status !== 'success') throw new Error(`The transaction ${hash} was reverted.`);
}

export function createToken(name, symbol, supply) {
  return send('createToken', [name, symbol, supply], parseEther('20'));
}

export function mint(token, amount) {
  return send('mint', [token.address, amount]);
}
