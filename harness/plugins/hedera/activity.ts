import { readCall, type CallDetails } from './contract-calls.js';
import { feesCollected, isFeeAccount, isPaidBy } from './fees.js';
import type { Mirror } from './mirror.js';
import { contractResultSchema, topicMessageSchema, transactionSchema } from './mirror-schemas.js';
import type { ContractResult, MirrorTransaction, TopicMessage } from './mirror-schemas.js';
import { nanosOf, timestampOf } from './units.js';

export interface Window {
  from: bigint;
  to: bigint;
}

/** One transaction of the signer, with its results. */
export interface SignerAction {
  transaction: MirrorTransaction;
  /** What a contract did on its behalf, as through the token service's precompile. */
  children: MirrorTransaction[];
  /** The token service returns a failure as a code, so the call itself may succeed. */
  failedChildren?: MirrorTransaction[];
  contractResult?: ContractResult;
  call?: CallDetails;
  /** The whole message, on the transaction of its first chunk. */
  message?: string;
}

export function statusOf({ transaction, contractResult }: SignerAction): string {
  return transaction.result === 'SUCCESS' ? (contractResult?.result ?? 'SUCCESS') : transaction.result;
}

/** Why a transaction that the ledger lists as a success shows no work of the app. */
export function whyIneffective({
  transaction,
  contractResult,
  call,
  children,
  failedChildren = [],
}: SignerAction): string | undefined {
  const { name: type, transfers, charged_tx_fee: fee } = transaction;
  const paysOnlyNodes = transfers.every(({ account, amount }) => amount <= 0n || isFeeAccount(account));
  if (type === 'CRYPTOTRANSFER' && paysOnlyNodes && children.length === 0 && feesCollected(transfers) > fee)
    return 'it only paid a node, as a query does';
  if (!call) return undefined;
  const hasCallData = (contractResult?.function_parameters?.length ?? 0) > '0x'.length;
  if (hasCallData && !call.type?.startsWith('CONTRACT')) return 'there is no contract at that address';
  if (children.length > 0 || failedChildren.length === 0) return undefined;
  return failedChildren.map(({ name, result }) => `its ${name} ended with ${result}`).join(', ');
}

/** What the signer did in a window, failures included. The mirror must have caught up with the window's end. */
export async function readActivity(mirror: Mirror, signer: string, { from, to }: Window): Promise<SignerAction[]> {
  const range = `timestamp=gte:${timestampOf(from)}&timestamp=lte:${timestampOf(to)}&order=asc&limit=100`;
  const transactions = (route: string): Promise<MirrorTransaction[]> =>
    mirror.rows(route, 'transactions', transactionSchema);
  const familyOf = async (transaction: MirrorTransaction): Promise<SignerAction> => {
    const rows = (await transactions(`/transactions/${transaction.transaction_id}`)).filter(({ nonce }) => nonce > 0);
    const children = rows.filter(({ result }) => result === 'SUCCESS');
    return { transaction, children, failedChildren: rows.filter((row) => !children.includes(row)) };
  };
  const actions = new Map<string, SignerAction>();

  for (const transaction of await transactions(`/transactions?account.id=${signer}&${range}`)) {
    if (!isSignedBy(transaction, signer)) continue;
    // A transfer to a new address also pays for creating its account, and that fee is stated on a child.
    const hasChildren = feesCollected(transaction.transfers) > transaction.charged_tx_fee;
    actions.set(
      transaction.consensus_timestamp,
      hasChildren ? await familyOf(transaction) : { transaction, children: [] },
    );
  }
  // What a wallet sends through the JSON-RPC relay is paid by the relay, and listed with no transaction id.
  const relayed = await mirror.rows(`/contracts/results?from=${signer}&${range}`, 'results', contractResultSchema);
  for (const contractResult of relayed) {
    const { timestamp } = contractResult;
    const transaction = await mirror.until(
      `the transaction at ${timestamp}`,
      async () => (await transactions(`/transactions?timestamp=${timestamp}`))[0],
    );
    if (transaction.nonce !== 0) continue;
    const call = contractResult.result === 'SUCCESS' ? await readCall(mirror, transaction, contractResult) : undefined;
    actions.set(timestamp, { ...(await familyOf(transaction)), contractResult, call });
  }

  const submissions = [...actions.values()].filter(
    (action) => action.transaction.name === 'CONSENSUSSUBMITMESSAGE' && statusOf(action) === 'SUCCESS',
  );
  for (const topic of new Set(submissions.map(({ transaction }) => transaction.entity_id))) {
    const rows = await mirror.rows(`/topics/${topic}/messages?${range}`, 'messages', topicMessageSchema);
    const own = rows.filter((row) => actions.has(row.consensus_timestamp));
    for (const row of own) actions.get(row.consensus_timestamp)!.message = wholeMessage(row, own);
  }
  return [...actions].toSorted(([a], [b]) => Number(nanosOf(a) - nanosOf(b))).map(([, action]) => action);
}

/** The route matches any party, our own top-up too. Where another account pays, the signer's debit shows that it signed. */
function isSignedBy(transaction: MirrorTransaction, signer: string): boolean {
  const isDebited = [...transaction.transfers, ...transaction.token_transfers].some(
    ({ account, amount, is_approval }) => account === signer && amount < 0n && !is_approval,
  );
  // A wallet's transaction that failed before the EVM ran is listed with the relay as its sender.
  const isFailedWalletCall = transaction.name === 'ETHEREUMTRANSACTION' && transaction.result !== 'SUCCESS';
  const isOwnDebit = isDebited && (transaction.name === 'CRYPTOTRANSFER' || isFailedWalletCall);
  return transaction.nonce === 0 && (isPaidBy(transaction, signer) || isOwnDebit);
}

function wholeMessage(row: TopicMessage, all: TopicMessage[]): string | undefined {
  const { number = 1, total = 1 } = row.chunk_info ?? {};
  const series = ({ chunk_info }: TopicMessage): string => JSON.stringify(chunk_info?.initial_transaction_id);
  const chunks = total === 1 ? [row] : all.filter((other) => series(other) === series(row));
  if (number !== 1 || chunks.length !== total) return undefined;
  const ordered = chunks.toSorted((a, b) => (a.chunk_info?.number ?? 1) - (b.chunk_info?.number ?? 1));
  return Buffer.concat(ordered.map(({ message }) => Buffer.from(message, 'base64'))).toString();
}
