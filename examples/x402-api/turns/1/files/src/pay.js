import { AccountId, Hbar, PrivateKey, TransactionId, TransferTransaction } from '@hiero-ledger/sdk';

const { HARNESS_HEDERA_MIRROR_URL: mirror = 'https://testnet.mirrornode.hedera.com' } = import.meta.env;

/** The transfer that `required` asks for, signed by the wallet and not yet by the fee payer. */
export async function signPayment({ resource, accepts: [accepted] }, walletKey) {
  const key = PrivateKey.fromStringECDSA(walletKey);
  const { account } = await (await fetch(`${mirror}/api/v1/accounts/0x${key.publicKey.toEvmAddress()}`)).json();
  const price = Hbar.fromTinybars(accepted.amount);
  const transfer = new TransferTransaction()
    .addHbarTransfer(account, price.negated())
    .addHbarTransfer(accepted.payTo, price)
    .setTransactionId(TransactionId.generate(accepted.extra.feePayer))
    .setNodeAccountIds([AccountId.fromString('0.0.3')])
    .freeze();
  const transaction = btoa(String.fromCharCode(...(await transfer.sign(key)).toBytes()));
  return { x402Version: 2, resource, accepted, payload: { transaction } };
}
