import type { ChainValidation } from './schemas/chain.js';
import { infrastructure } from '../../system/abort.js';
import type { Environment } from '../../system/environment.js';
import type { Connection, Credentials } from './connection.js';
import { parseEcdsaKey } from './keys.js';
import type { Mirror } from './mirror.js';
import { hbarText, tinybars } from './units.js';

/** For creating the signer, topping it up and sweeping it. */
const FEE_RESERVE_HBAR = 2;

type Names = ChainValidation['operator'];

/** No message here repeats a value: the two variables may have been swapped. */
export function readOperator({ accountIdEnv, privateKeyEnv }: Names, env: Environment): Credentials {
  const unset = [accountIdEnv, privateKeyEnv].filter((name) => !env[name]?.trim());
  if (unset.length > 0) {
    throw infrastructure(
      `${unset.join(' and ')} ${unset.length > 1 ? 'are' : 'is'} not set.`,
      'Export the id and key of the ECDSA account that funds the test signer. No .env file is loaded.',
    );
  }
  const accountId = /^["']?(\d+\.\d+\.\d+)(-[a-z]{5})?["']?$/.exec(env[accountIdEnv]!.trim())?.[1];
  if (!accountId) throw infrastructure(`${accountIdEnv} does not hold an account id.`, 'Write it as 0.0.1234.');
  return { accountId, key: parseEcdsaKey(env[privateKeyEnv]!, privateKeyEnv) };
}

export async function checkOperator(
  { sdk, network, operator }: Connection,
  mirror: Mirror,
  { operator: names, fundingHbar }: Pick<ChainValidation, 'operator' | 'fundingHbar'>,
): Promise<void> {
  const { accountId, key } = operator;
  const account = await mirror.account(accountId);
  if (!account) {
    throw infrastructure(
      `The operator ${accountId} does not exist on ${network.name}.`,
      `Check ${names.accountIdEnv}. An account does not outlive a reset of its network.`,
    );
  }
  if (account.key && account.key._type !== 'ECDSA_SECP256K1') {
    throw infrastructure(
      `The operator ${accountId} is not an ECDSA account: its key is ${account.key._type}.`,
      'Use an ECDSA (secp256k1) account.',
    );
  }
  const { publicKey } = sdk.PrivateKey.fromStringECDSA(key);
  // The faucet makes a hollow account, which has only an address until it first pays.
  const isOwner = account.key
    ? account.key.key.toLowerCase() === publicKey.toStringRaw()
    : account.evm_address?.toLowerCase() === `0x${publicKey.toEvmAddress()}`;
  if (!isOwner) {
    throw infrastructure(
      `${names.privateKeyEnv} is not the key of the operator ${accountId}.`,
      `Check that it and ${names.accountIdEnv} belong to the same account.`,
    );
  }
  const needed = tinybars(fundingHbar + FEE_RESERVE_HBAR);
  if (account.balance.balance < needed) {
    throw infrastructure(
      `The operator ${accountId} has ${hbarText(account.balance.balance)}, and needs ${hbarText(needed)} for the signer and fees.`,
      'Refill it, or lower "chainValidation.fundingHbar".',
    );
  }
}
