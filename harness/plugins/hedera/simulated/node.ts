import { z } from 'zod';
import * as accounts from './accounts.js';
import type { Operation, OperationContext } from './operation.js';
import { PendingTransaction } from './pending.js';
import { attempt, ensure, NODE_ACCOUNT, type Effect, type State } from './state.js';
import * as tokens from './tokens.js';
import * as topics from './topics.js';
import { accountName, bytes, hex, int64, isEcdsa, transactionId, type Wire } from './wire.js';

/** In tinybars, for every transaction that reaches consensus, whether or not it succeeds. */
export const FEE = 100_000n;

/** By their field in a transaction's body. */
const OPERATIONS: Record<string, Operation> = { ...accounts, ...topics, ...tokens };
const QUERY_METHOD = /^(get|cryptoGet|contractGet|contractCallLocal)/i;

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
  transactionValidDuration: z.object({ seconds: int64 }),
  memo: z.string(),
  /** The name of the field that is set. */
  data: z.string(),
});
const querySchema = z.object({
  query: z.string(),
  transactionGetReceipt: z.object({ transactionID: transactionId }).nullish(),
});

/** A consensus node that decides each transaction as it arrives. */
export class Node {
  constructor(
    private readonly wire: Wire,
    private readonly state: State,
  ) {}

  /** Answers a call of any service. Throws if the bytes are not the method's message. */
  answer(method: string, request: Uint8Array): Uint8Array {
    const { proto } = this.wire;
    if (QUERY_METHOD.test(method)) return proto.Response.encode(this.#query(request)).finish();
    const { status } = attempt(() => this.#submit(request), 'OK');
    return proto.TransactionResponse.encode({ nodeTransactionPrecheckCode: proto.ResponseCodeEnum[status] }).finish();
  }

  #query(request: Uint8Array): object {
    const { Query, ResponseCodeEnum: codes } = this.wire.proto;
    const { query, transactionGetReceipt } = querySchema.parse(Query.decode(request));
    const header = (status: string): object => ({ header: { nodeTransactionPrecheckCode: codes[status] } });
    if (!transactionGetReceipt) {
      const field = query === 'contractGetBytecode' ? 'contractGetBytecodeResponse' : query;
      // Real nodes no longer serve balances either.
      return { [field]: header(query === 'cryptogetAccountBalance' ? 'BUSY' : 'NOT_SUPPORTED') };
    }
    const entry = this.state.entries.find(({ id }) => id === transactionGetReceipt.transactionID.text);
    const receipt = { ...entry?.receipt, status: codes[entry?.result ?? 'UNKNOWN'] };
    return { [query]: { ...header(entry ? 'OK' : 'RECEIPT_NOT_FOUND'), receipt } };
  }

  #submit(request: Uint8Array): void {
    const { wire, state } = this;
    const { signedTransactionBytes } = envelopeSchema.parse(wire.proto.Transaction.decode(request));
    const signed = signedSchema.parse(wire.proto.SignedTransaction.decode(signedTransactionBytes));
    const decoded = wire.proto.TransactionBody.decode(signed.bodyBytes) as Record<string, unknown>;
    const { data: body } = bodySchema.safeParse(decoded);
    const operation = OPERATIONS[body?.data ?? ''];
    ensure(body && operation, 'NOT_SUPPORTED');
    const apply = operation.prepare(decoded[body.data]);

    const { text: id, payer, validStart } = body.transactionID;
    const at = state.nextTimestamp();
    const requireSignature = (key: string | undefined): void =>
      ensure(key && !state.accounts.has(key) && this.#isSigned(signed, key), 'INVALID_SIGNATURE');
    ensure(body.nodeAccountID === NODE_ACCOUNT, 'INVALID_NODE_ACCOUNT');
    ensure(validStart <= at, 'INVALID_TRANSACTION_START');
    ensure(at <= validStart + body.transactionValidDuration.seconds * 1_000_000_000n, 'TRANSACTION_EXPIRED');
    ensure(!state.entries.some((entry) => entry.id === id), 'DUPLICATE_TRANSACTION');
    this.#completeHollowAccounts(signed);
    const account = state.accounts.get(payer);
    ensure(account, 'PAYER_ACCOUNT_NOT_FOUND');
    ensure(account.deletedAt === undefined, 'PAYER_ACCOUNT_DELETED');
    requireSignature(account.key);
    ensure(body.transactionFee >= FEE, 'INSUFFICIENT_TX_FEE');
    ensure(state.balance(payer) >= FEE, 'INSUFFICIENT_PAYER_BALANCE');

    const pending = new PendingTransaction(state, id, payer, at, FEE);
    const spendable: OperationContext['spendable'] = (holder, token) =>
      state.balance(holder, token) - (holder === payer && !token ? FEE + pending.childFees : 0n);
    const recipient = pending.recipient.bind(pending);
    const undo = state.snapshot();
    const context = { sdk: wire.sdk, state, payer, at, spendable, requireSignature, recipient };
    const { status: result, value: effect } = attempt<Effect>(() => apply(context));
    if (!effect) undo();
    pending.finish({ movements: [], ...effect, name: operation.name, memo: body.memo, result, fee: FEE });
  }

  #completeHollowAccounts(signed: z.output<typeof signedSchema>): void {
    for (const { pubKeyPrefix: key } of signed.sigMap?.sigPair.filter((pair) => isEcdsa(pair.pubKeyPrefix)) ?? []) {
      const account = this.state.find(`0x${this.wire.sdk.PublicKey.fromStringECDSA(key).toEvmAddress()}`);
      if (account && !account.key && this.#isSigned(signed, key)) account.key = key;
    }
  }

  #isSigned({ bodyBytes, sigMap }: z.output<typeof signedSchema>, key: string): boolean {
    const { PublicKey } = this.wire.sdk;
    const verifier = isEcdsa(key) ? PublicKey.fromStringECDSA(key) : PublicKey.fromStringED25519(key);
    return (sigMap?.sigPair ?? []).some((pair) => {
      const signature = isEcdsa(key) ? pair.ECDSASecp256k1 : pair.ed25519;
      return key.startsWith(pair.pubKeyPrefix) && signature?.length === 64 && verifier.verify(bodyBytes, signature);
    });
  }
}
