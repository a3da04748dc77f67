import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Transaction } from '@hashgraph/sdk';
import { messageOf } from '../../system/abort.js';
import { Refusal, type Connection } from './connection.js';
import { writeKeyFile, type SignerRecord } from './key-file.js';
import { Mirror } from './mirror.js';
import { nanosAt } from './units.js';

/** A transaction is valid for 120 s. After this, one that has not reached consensus never will. */
const CREATION_EXPIRY_MS = 180_000;
/** A transaction of the app may still be under way when the balance is read. */
const MAX_TRANSFERS = 3;
/** Statuses by which the node confirms that an id is not the signer's. A mirror's 404 may only be a slow replica. */
const NO_SUCH_SIGNER = ['ACCOUNT_DELETED', 'INVALID_ACCOUNT_ID'];
const LOOKUPS = 3;

export interface Sweep {
  /** Only `kept` leaves the key file behind. */
  state: 'deleted' | 'emptied' | 'gone' | 'kept';
  message: string;
}

/** Gives a signer's HBAR back to the operator. It cannot be cancelled, and never throws. */
export async function sweep(connection: Connection, file: string, record: SignerRecord, isOwn = false): Promise<Sweep> {
  try {
    const result = await recover(connection, file, record, isOwn);
    rmSync(file, { force: true });
    return result;
  } catch (error) {
    return kept(file, record, messageOf(error));
  }
}

export function nameOf({ accountId, evmAddress }: SignerRecord): string {
  return `The signer ${accountId ?? evmAddress}`;
}

export function kept(file: string, record: SignerRecord, reason: string): Sweep {
  const remedy = `Its key stays in ${file} for \`harness clean\`.`;
  return { state: 'kept', message: `${nameOf(record)} was not swept. ${reason.split('\n')[0]} ${remedy}` };
}

async function recover(connection: Connection, file: string, saved: SignerRecord, isOwn: boolean): Promise<Sweep> {
  const { sdk, operator } = connection;
  const mirror = new Mirror(saved.network.mirror, saved.mirrorTimeoutMs);
  // An id from an earlier run may mean another account by now, if the network was reset.
  const accountId = (isOwn && saved.accountId) || (await findAccount(connection, mirror, saved));
  const gone: Sweep = { state: 'gone', message: `${nameOf(saved)} is not on the ledger, so it holds nothing.` };
  if (!accountId) return gone;
  const record = { ...saved, accountId };
  if (!saved.accountId) writeKeyFile(file, record);

  const key = sdk.PrivateKey.fromStringECDSA(record.key);
  const returned = `its HBAR went back to ${operator.accountId}`;
  try {
    const deletion = (): Transaction =>
      new sdk.AccountDeleteTransaction().setAccountId(accountId).setTransferAccountId(operator.accountId);
    await connection.send('delete the signer', deletion, key);
    return { state: 'deleted', message: `${nameOf(record)} was deleted, and ${returned}.` };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (NO_SUCH_SIGNER.includes(error.status)) return gone;
    await empty(connection, mirror, accountId, record.key);
    return { state: 'emptied', message: `${nameOf(record)} could not be deleted (${error.status}), but ${returned}.` };
  }
}

/** By address, which also finds an account whose receipt was never seen. */
async function findAccount(connection: Connection, mirror: Mirror, record: SignerRecord): Promise<string | undefined> {
  await connection.catchUp(mirror);
  const latestBlockTime = await mirror.latestBlockTime();
  for (let lookup = 1; lookup <= LOOKUPS; lookup++) {
    const account = await mirror.account(record.evmAddress);
    if (account) return account.account;
    if (lookup < LOOKUPS) await sleep(500 * lookup);
  }
  if (record.accountId) {
    // Unless the id is seen to be another account's, the node is asked.
    const holder = await mirror.account(record.accountId);
    return holder && holder.evm_address?.toLowerCase() !== record.evmAddress ? undefined : record.accountId;
  }
  if (latestBlockTime > nanosAt(Date.parse(record.createdAt) + CREATION_EXPIRY_MS)) return undefined;
  throw new Error('It is not on the ledger, but its creation may still arrive within 3 minutes.');
}

/** For a treasury or a holder of tokens. The operator pays the fee, so the whole balance can go. */
async function empty(connection: Connection, mirror: Mirror, accountId: string, key: string): Promise<void> {
  const { sdk, operator } = connection;
  for (let transfers = 0; ; transfers++) {
    await connection.catchUp(mirror);
    const account = await mirror.until(`the balance of ${accountId}`, () => mirror.account(accountId));
    const { balance } = account.balance;
    if (balance === 0n) return;
    if (transfers === MAX_TRANSFERS) throw new Error(`It still holds HBAR after ${MAX_TRANSFERS} transfers.`);
    const transfer = (): Transaction =>
      new sdk.TransferTransaction()
        .addHbarTransfer(accountId, sdk.Hbar.fromTinybars(String(-balance)))
        .addHbarTransfer(operator.accountId, sdk.Hbar.fromTinybars(String(balance)));
    await connection.send('empty the signer', transfer, sdk.PrivateKey.fromStringECDSA(key)).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.status === 'INSUFFICIENT_ACCOUNT_BALANCE')) throw error;
    });
  }
}
