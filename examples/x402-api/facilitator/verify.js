// The rules of x402's "exact" scheme on Hedera, for HBAR alone. A recipient must be given by its id.
import { PublicKey, Transaction, TransferTransaction } from '@hashgraph/sdk';
import { findAccount } from './network.js';

export const KIND = { x402Version: 2, scheme: 'exact', network: 'hedera:testnet' };
const HBAR_ASSET = '0.0.0';

export class Invalid extends Error {}

function check(condition, reason) {
  if (!condition) throw new Invalid(reason);
}

function decode(base64) {
  try {
    // The bytes hold a body for each node. The SDK refuses bodies that differ in anything else.
    return Transaction.fromBytes(Buffer.from(base64, 'base64'));
  } catch {
    throw new Invalid('invalid_payload');
  }
}

/** Returns the transfer that lacks only the fee payer's signature, and who pays. Throws the reason otherwise. */
export async function verify({ paymentPayload: payment, paymentRequirements: wanted }, feePayer, settledIds) {
  check(payment?.x402Version === KIND.x402Version, 'invalid_x402_version');
  check(wanted?.scheme === KIND.scheme && payment.accepted?.scheme === KIND.scheme, 'unsupported_scheme');
  check(wanted.network === KIND.network && payment.accepted.network === KIND.network, 'invalid_network');
  check(wanted.asset === HBAR_ASSET && wanted.extra?.feePayer === feePayer, 'invalid_payment_requirements');
  check(/^\d+\.\d+\.\d+$/.test(wanted.payTo) && /^[1-9]\d*$/.test(wanted.amount), 'invalid_payment_requirements');

  const transaction = decode(payment.payload?.transaction);
  check(transaction instanceof TransferTransaction, 'invalid_payload');
  check(transaction.tokenTransfers.size === 0 && transaction.nftTransfers.size === 0, 'invalid_payload');
  check(String(transaction.transactionId?.accountId) === feePayer, 'invalid_payload');
  check(!settledIds.has(String(transaction.transactionId)), 'invalid_transaction_state');

  const transfers = transaction.hbarTransfersList;
  const accountWith = (tinybars) =>
    transfers.find(({ amount }) => String(amount.toTinybars()) === tinybars)?.accountId.toString();
  const payer = accountWith(`-${wanted.amount}`);
  check(transfers.length === 2 && !transfers.some(({ isApproved }) => isApproved), 'invalid_payload');
  check(accountWith(wanted.amount) === wanted.payTo && payer && payer !== feePayer, 'invalid_payload');

  const { key, balance } = (await findAccount(payer)) ?? {};
  const readKey = { ECDSA_SECP256K1: PublicKey.fromStringECDSA, ED25519: PublicKey.fromStringED25519 }[key?._type];
  check(readKey?.(key.key).verifyTransaction(transaction), 'invalid_payload');
  check(balance.balance >= Number(wanted.amount), 'insufficient_funds');
  return { transaction, payer };
}
