import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, PrivateKey, Transaction, TransactionReceipt } from '@hashgraph/sdk';
import { Abort, messageOf } from '../../system/abort.js';
import type { Mirror } from './mirror.js';
import { transactionSchema } from './mirror-schemas.js';
import type { Network } from './network.js';
import type { Sdk } from './sdk.js';
import { mirrorTransactionId, nanosAt, nanosOf } from './units.js';

const PING_INTERVAL_MS = 5000;
const MAX_SENDS = 3;
const MAX_THROTTLED_TRIES = 5;
const BACKOFF_MS = 500;

export interface Credentials {
  accountId: string;
  /** 64 hex digits. */
  key: string;
}

export interface Sent {
  id: string;
  createdAccountId?: string;
  sentAt: number;
  receivedAt: number;
}

/** The network rejected a transaction. */
export class Refusal extends Abort {
  constructor(
    purpose: string,
    readonly status: string,
  ) {
    super('infrastructure', `The network refused to ${purpose}: ${status}.\nCheck the operator's account.`);
  }
}

/** The operator's connection to a network's consensus nodes. */
export class Connection {
  readonly #client: Client;
  /** How far consensus time is known to be ahead of this machine's clock. */
  #skew = 0n;

  constructor(
    readonly sdk: Sdk,
    readonly network: Network,
    readonly operator: Credentials,
  ) {
    const nodes = network.node ? { [network.node]: network.nodeAccountId ?? '0.0.3' } : 'testnet';
    // By default, the SDK waits two minutes for a dead node.
    this.#client = new sdk.Client({ network: nodes, scheduleNetworkUpdate: false })
      .setOperator(operator.accountId, sdk.PrivateKey.fromStringECDSA(operator.key))
      .setGrpcDeadline(network.node ? 3000 : 10_000)
      .setRequestTimeout(45_000)
      .setNodeMinBackoff(BACKOFF_MS)
      .setNodeMaxBackoff(BACKOFF_MS)
      .setNodeMinReadmitPeriod(BACKOFF_MS)
      .setNodeMaxReadmitPeriod(BACKOFF_MS);
  }

  /** Sends a transaction that the operator pays for, and waits for its receipt. One that was throttled is built anew. */
  async send(purpose: string, build: () => Transaction, cosigner?: PrivateKey): Promise<Sent> {
    for (let tries = 1; tries <= MAX_THROTTLED_TRIES; tries++) {
      try {
        return await this.#sendOnce(purpose, build(), cosigner);
      } catch (error) {
        if (!(error instanceof Refusal && error.status === 'THROTTLED_AT_CONSENSUS')) throw error;
        if (tries < MAX_THROTTLED_TRIES) await sleep(tries * BACKOFF_MS);
      }
    }
    throw new Abort(
      'infrastructure',
      `The network is too busy to ${purpose}: THROTTLED_AT_CONSENSUS.\nTry again later.`,
    );
  }

  async #sendOnce(purpose: string, transaction: Transaction, cosigner?: PrivateKey): Promise<Sent> {
    const sentAt = Date.now();
    try {
      transaction.freezeWith(this.#client);
      if (cosigner) await transaction.sign(cosigner);
      const { accountId } = await this.#receiptOf(transaction);
      const id = mirrorTransactionId(String(transaction.transactionId));
      return { id, createdAccountId: accountId?.toString(), sentAt, receivedAt: Date.now() };
    } catch (error) {
      // The SDK's error classes have minified names.
      const { status } = error as { status?: unknown };
      if (status instanceof this.sdk.Status) throw new Refusal(purpose, status.toString());
      const where = this.network.node ?? this.network.name;
      throw new Abort(
        'infrastructure',
        `The network at ${where} cannot be reached to ${purpose}.\nCheck that it is up.\n\n${messageOf(error)}`,
      );
    }
  }

  /** Sending again is safe: the id stays the same, so a transaction whose answer was lost comes back as a duplicate. */
  async #receiptOf(transaction: Transaction): Promise<TransactionReceipt> {
    for (let sends = 1; ; sends++) {
      try {
        await transaction.execute(this.#client).catch((error: { status?: unknown }) => {
          if (error.status !== this.sdk.Status.DuplicateTransaction) throw error;
        });
        return await new this.sdk.TransactionReceiptQuery()
          .setTransactionId(transaction.transactionId!)
          .setValidateStatus(true)
          .execute(this.#client);
      } catch (error) {
        if ((error as { status?: unknown }).status instanceof this.sdk.Status || sends === MAX_SENDS) throw error;
        await sleep(2 * BACKOFF_MS);
      }
    }
  }

  /** Sends a transfer of nothing. Even a refusal shows that the node is there. */
  async ping(purpose: string): Promise<void> {
    await this.send(purpose, () => new this.sdk.TransferTransaction()).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
  }

  /** Waits until the mirror shows a transaction of ours. Its timestamp also gives our clock's skew. */
  async awaitOnMirror({ id, sentAt, receivedAt }: Sent, mirror: Mirror): Promise<void> {
    const [row] = await mirror.rows(`/transactions/${id}`, 'transactions', transactionSchema);
    if (!row) return;
    const reached = nanosOf(row.consensus_timestamp);
    const isPlausible = reached >= nanosAt(sentAt) && reached <= nanosAt(receivedAt + 1);
    this.#skew = isPlausible ? 0n : reached - nanosAt((sentAt + receivedAt) / 2);
  }

  consensusTimeAt(epochMs: number): bigint {
    return nanosAt(epochMs) + this.#skew;
  }

  /** Waits for the mirror to reach this time. Only then does an empty answer mean that nothing happened. */
  async catchUp(mirror: Mirror, epochMs = Date.now()): Promise<void> {
    let pingedAt = performance.now();
    await mirror.until(`the ledger as of ${new Date(epochMs).toISOString()}`, async () => {
      if ((await mirror.latestBlockTime()) > this.consensusTimeAt(epochMs)) return true;
      // A network that nobody else uses may close no block until its next transaction.
      if (this.network.name === 'local' && performance.now() - pingedAt > PING_INTERVAL_MS) {
        await this.ping('close a block');
        pingedAt = performance.now();
      }
      return undefined;
    });
  }

  close(): void {
    this.#client.close();
  }
}
