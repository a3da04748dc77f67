import { z } from 'zod';
import * as accounts from './accounts.js';
import { admit, type Admitted } from './admission.js';
import * as allowances from './allowances.js';
import { contractCall, contractCreateInstance, type ContractRequest } from './contracts.js';
import { GAS_PRICE } from './evm/constants.js';
import * as files from './files.js';
import type { Ledger } from './ledger.js';
import type { Operation, OperationContext } from './operation.js';
import { PendingTransaction } from './pending.js';
import { DOLLARS, inTinybars } from './prices.js';
import { functionResultOf, receiptOf, recordOf } from './records.js';
import { addressOf, attempt, ensure, NODE_ACCOUNT, notSimulated, NotSimulated, Rejection, total } from './state.js';
import type { Entry, State } from './state.js';
import { tokenAssociate, tokenBurn, tokenCreation, tokenMint } from './tokens.js';
import * as topics from './topics.js';
import { cryptoTransfer } from './transfers.js';
import { transactionId } from './wire.js';

/** By their field in a transaction's body. */
const OPERATIONS: Record<string, Operation> = {
  ...accounts,
  ...allowances,
  ...files,
  ...topics,
  cryptoTransfer,
  tokenCreation,
  tokenAssociate,
  tokenMint,
  tokenBurn,
};
const CONTRACT_REQUESTS: Record<string, typeof contractCall> = { contractCall, contractCreateInstance };
const QUERY_METHOD = /^(get|cryptoGet|contractGet|contractCallLocal)/i;
const COST_ANSWER = 2;

const headerSchema = z.object({ header: z.object({ payment: z.unknown(), responseType: z.number() }) });
const lookupSchema = z.object({
  transactionID: transactionId,
  includeChildReceipts: z.boolean().optional(),
  includeChildRecords: z.boolean().optional(),
});

/** A consensus node that decides each transaction as it arrives. */
export class Node {
  private readonly state: State;

  constructor(private readonly ledger: Ledger) {
    this.state = ledger.state;
  }

  /** Answers a call of any service. Throws if the bytes are not the method's message. */
  async answer(method: string, request: Uint8Array): Promise<Uint8Array> {
    const { proto } = this.ledger.wire;
    if (!QUERY_METHOD.test(method)) {
      const header = await this.#submit(proto.Transaction.decode(request)).then(
        () => this.#header('OK'),
        (error: unknown) => this.#refusal(error),
      );
      return proto.TransactionResponse.encode(header).finish();
    }
    const query = proto.Query.decode(request) as { query: string } & Record<string, unknown>;
    const kind = query.query;
    const reply = await this.#query(kind, query[kind]).catch((error: unknown) => ({ header: this.#refusal(error) }));
    return proto.Response.encode({ [kind === 'contractGetBytecode' ? `${kind}Response` : kind]: reply }).finish();
  }

  #header(status: string): object {
    return { nodeTransactionPrecheckCode: this.ledger.wire.proto.ResponseCodeEnum[status] };
  }

  #refusal(error: unknown): object {
    if (error instanceof Rejection) return this.#header(error.message);
    if (!(error instanceof NotSimulated)) throw error;
    this.state.unsimulated.push(error.message);
    return this.#header('NOT_SUPPORTED');
  }

  async #query(kind: string, query: unknown): Promise<object> {
    const { ledger, state } = this;
    const header = this.#header('OK');
    if (kind === 'transactionGetReceipt') {
      const [receipt, ...children] = this.#family(query, 'RECEIPT_NOT_FOUND').map((each) =>
        receiptOf(ledger.wire, each),
      );
      return { header, receipt, childTransactionReceipts: children };
    }
    if (kind === 'transactionGetRecord') {
      const [record, ...children] = this.#family(query, 'RECORD_NOT_FOUND').map((each) => recordOf(ledger.wire, each));
      return this.#paid(query, inTinybars(DOLLARS.record), () => ({
        header,
        transactionRecord: record,
        childTransactionRecords: children,
      }));
    }
    // Real nodes no longer serve balances either.
    ensure(kind !== 'cryptogetAccountBalance', 'BUSY');
    if (kind !== 'contractCallLocal') notSimulated(`The query ${kind}`);
    const call = contractCall(query, state);
    return this.#paid(query, inTinybars(DOLLARS.localCall) + call.gas * GAS_PRICE, async (payer) => {
      const result = await (
        await ledger.machine()
      ).simulate({ ...call, from: addressOf(state.liveAccount(payer)) }, true);
      return {
        header: result.status === 'SUCCESS' ? header : this.#header(result.status),
        functionResult: functionResultOf(result, result.status, state.find(call.to!)?.id),
      };
    });
  }

  /** A transaction, and its children if the query asks for them. */
  #family(query: unknown, ifMissing: string): Entry[] {
    const { transactionID, includeChildReceipts, includeChildRecords } = lookupSchema.parse(query);
    const family = this.state.entries.filter(({ id }) => id === transactionID.text);
    ensure(family.length > 0, ifMissing);
    return includeChildReceipts || includeChildRecords ? family : family.slice(0, 1);
  }

  /** The SDK first asks what a query costs, and then sends it with a transfer to the node. */
  async #paid(query: unknown, cost: bigint, answer: (payer: string) => object | Promise<object>): Promise<object> {
    const { payment, responseType } = headerSchema.parse(query).header;
    if (responseType === COST_ANSWER) return { header: { ...this.#header('OK'), responseType, cost: String(cost) } };
    const { id, payer, at, memo, body, feeFor } = admit(this.ledger.wire, this.state, payment);
    const amount = cryptoTransfer.read(body).transfers?.accountAmounts.find((each) => each.amount > 0n)?.amount ?? 0n;
    ensure(amount >= cost, 'INSUFFICIENT_TX_FEE');
    const movements = [
      { account: payer, amount: -amount },
      { account: NODE_ACCOUNT, amount },
    ];
    const entry = { name: cryptoTransfer.name, result: 'SUCCESS', fee: feeFor(DOLLARS.transfer, amount) };
    new PendingTransaction(this.state, id, payer, at).finish({ ...entry, memo, movements });
    return answer(payer);
  }

  async #submit(transaction: unknown): Promise<void> {
    const admitted = admit(this.ledger.wire, this.state, transaction);
    const { kind, body } = admitted;
    const request = CONTRACT_REQUESTS[kind]?.(body, this.state);
    if (request) await this.#runContract(request, admitted);
    else this.#apply(OPERATIONS[kind] ?? notSimulated(`The transaction ${kind}`), admitted);
  }

  async #runContract(request: ContractRequest, admitted: Admitted): Promise<void> {
    const fee = admitted.feeFor(request.price, request.value + request.gas * GAS_PRICE);
    if (request.adminKey) admitted.requireSignature(request.adminKey);
    await (await this.ledger.machine()).sendFromSdk(request, admitted, fee);
  }

  #apply(operation: Operation, { id, payer, at, memo, hash, requireSignature, ...admitted }: Admitted): void {
    const { state } = this;
    const body = operation.read(admitted.body);
    const fee = admitted.feeFor(operation.price(body));
    const pending = new PendingTransaction(state, id, payer, at, inTinybars(DOLLARS.account));
    const spendable: OperationContext['spendable'] = (holder, token) =>
      state.balance(holder, token) - (holder === payer && !token ? fee + pending.childFees : 0n);
    const recipient = pending.recipient.bind(pending);
    const undo = state.snapshot();
    const context = { sdk: this.ledger.wire.sdk, state, payer, at, spendable, requireSignature, recipient };
    const { status: result, value: effect } = attempt(() => {
      const { movements = [], associations = 0, ...rest } = operation.apply(body, context);
      const extra = inTinybars(DOLLARS.association * associations);
      const own = total(movements.filter(({ account, token }) => account === payer && !token));
      ensure(spendable(payer) + own >= extra, 'INSUFFICIENT_PAYER_BALANCE');
      return { ...rest, movements, fee: fee + extra };
    });
    if (!effect) undo();
    pending.finish({ movements: [], fee, ...effect, name: operation.name, memo, hash, result });
  }
}
