import { createHash } from 'node:crypto';
import { z } from 'zod';
import { NANOS_IN_SECOND } from '../units.js';
import { checkText, isBetween, LIMITS } from './limits.js';
import { readSupported } from './operation.js';
import { DOLLARS, inTinybars } from './prices.js';
import { ensure, type State } from './state.js';
import { accountName, bytes, hex, int64, isEcdsa, seconds, transactionId, type Wire } from './wire.js';

/** The one node answers for each of testnet's. */
const NODE_ACCOUNTS = /^0\.0\.[3-9]$/;

const envelopeSchema = z.object({ signedTransactionBytes: bytes });
const signedSchema = z.object({
  bodyBytes: bytes,
  sigMap: z
    .object({
      sigPair: z.array(z.object({ pubKeyPrefix: hex, ECDSASecp256k1: bytes.nullish(), ed25519: bytes.nullish() })),
    })
    .nullish(),
});
const bodySchema = z.object({
  transactionID: transactionId,
  nodeAccountID: accountName,
  transactionFee: int64,
  transactionValidDuration: seconds,
  memo: z.string(),
  /** The name of the field that is set. */
  data: z.string(),
});

type Signed = z.output<typeof signedSchema>;

/** A transaction that has passed the checks which all kinds share. */
export interface Admitted {
  id: string;
  payer: string;
  at: bigint;
  memo: string;
  hash: Buffer;
  /** The name of its body's field, and that field. */
  kind: string;
  body: unknown;
  requireSignature(key: string | undefined): void;
  /** In tinybars. The payer must have offered it, and must have `besides` too. */
  feeFor(dollars: number, besides?: bigint): bigint;
}

export function admit(wire: Wire, state: State, transaction: unknown): Admitted {
  const { signedTransactionBytes } = envelopeSchema.parse(transaction);
  // A query's payment comes in an older form, with no envelope.
  const signed = signedSchema.parse(
    signedTransactionBytes.length > 0 ? wire.proto.SignedTransaction.decode(signedTransactionBytes) : transaction,
  );
  const decoded = wire.proto.TransactionBody.decode(signed.bodyBytes) as Record<string, unknown>;
  const body = readSupported('A transaction', bodySchema, decoded);
  const { text: id, payer, validStart } = body.transactionID;
  const at = state.nextTimestamp();
  const requireSignature = (key: string | undefined): void =>
    ensure(key && !key.includes('.') && isSigned(wire, signed, key), 'INVALID_SIGNATURE');

  ensure(signedTransactionBytes.length <= LIMITS.transactionBytes, 'TRANSACTION_OVERSIZE');
  checkText(body.memo);
  ensure(NODE_ACCOUNTS.test(body.nodeAccountID), 'INVALID_NODE_ACCOUNT');
  ensure(isBetween(body.transactionValidDuration, LIMITS.validSeconds), 'INVALID_TRANSACTION_DURATION');
  ensure(validStart <= at, 'INVALID_TRANSACTION_START');
  ensure(at <= validStart + body.transactionValidDuration * NANOS_IN_SECOND, 'TRANSACTION_EXPIRED');
  ensure(!state.entries.some((entry) => entry.id === id), 'DUPLICATE_TRANSACTION');
  completeHollowAccounts(wire, state, signed);
  const account = state.accounts.get(payer);
  ensure(account, 'PAYER_ACCOUNT_NOT_FOUND');
  ensure(account.deletedAt === undefined, 'PAYER_ACCOUNT_DELETED');
  requireSignature(account.key);

  const feeFor: Admitted['feeFor'] = (dollars, besides = 0n) => {
    const fee = inTinybars(dollars + DOLLARS.signature * (signed.sigMap!.sigPair.length - 1));
    ensure(body.transactionFee >= fee, 'INSUFFICIENT_TX_FEE');
    ensure(state.balance(payer) >= fee + besides, 'INSUFFICIENT_PAYER_BALANCE');
    return fee;
  };
  const hash = createHash('sha384').update(signedTransactionBytes).digest();
  return { id, payer, at, memo: body.memo, hash, kind: body.data, body: decoded[body.data], requireSignature, feeFor };
}

function completeHollowAccounts(wire: Wire, state: State, signed: Signed): void {
  for (const { pubKeyPrefix: key } of signed.sigMap?.sigPair.filter((pair) => isEcdsa(pair.pubKeyPrefix)) ?? []) {
    const account = state.find(`0x${wire.sdk.PublicKey.fromStringECDSA(key).toEvmAddress()}`);
    if (account && !account.key && isSigned(wire, signed, key)) account.key = key;
  }
}

function isSigned({ sdk: { PublicKey } }: Wire, { bodyBytes, sigMap }: Signed, key: string): boolean {
  const verifier = isEcdsa(key) ? PublicKey.fromStringECDSA(key) : PublicKey.fromStringED25519(key);
  return (sigMap?.sigPair ?? []).some((pair) => {
    const signature = isEcdsa(key) ? pair.ECDSASecp256k1 : pair.ed25519;
    return key.startsWith(pair.pubKeyPrefix) && signature?.length === 64 && verifier.verify(bodyBytes, signature);
  });
}
