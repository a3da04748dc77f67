import path from 'node:path';
import type { Transaction } from '@hashgraph/sdk';
import type { ChainValidation } from './schemas/chain.js';
import { infrastructure, messageOf } from '../../system/abort.js';
import { identityOf } from '../../system/process-identity.js';
import type { Connection } from './connection.js';
import { writeKeyFile, type SignerRecord } from './key-file.js';
import type { Mirror } from './mirror.js';
import { tinybars } from './units.js';

/** A signer that has spent less than this share of its funds is not worth a fee. */
const TOP_UP_PERCENT = 1n;

/** A disposable account. Its key is on disk from the start, so that no crash can strand what it is given. */
export class Signer {
  readonly file: string;
  readonly record: SignerRecord;
  readonly #funding: bigint;

  constructor(
    private readonly connection: Connection,
    { operator, fundingHbar, sweepBack, mirrorTimeoutMs }: ChainValidation,
    { root, folder }: { root: string; folder: string },
  ) {
    const key = connection.sdk.PrivateKey.generateECDSA();
    this.#funding = tinybars(fundingHbar);
    this.record = {
      formatVersion: 1,
      key: key.toStringRaw(),
      evmAddress: `0x${key.publicKey.toEvmAddress()}`,
      createdAt: new Date().toISOString(),
      network: connection.network,
      operator: { ...operator, accountId: connection.operator.accountId },
      sweepBack,
      mirrorTimeoutMs,
      root,
      owner: identityOf(process.pid),
    };
    this.file = path.join(folder, `${this.record.evmAddress}.json`);
    try {
      writeKeyFile(this.file, this.record);
    } catch (error) {
      throw infrastructure(
        `The signer's key cannot be saved, so it was not funded: ${messageOf(error)}`,
        'Set XDG_STATE_HOME to a folder that can be written.',
      );
    }
  }

  get accountId(): string {
    if (!this.record.accountId) throw new Error('The signer has no account yet.');
    return this.record.accountId;
  }

  /** The one form that a burner wallet does not replace with a random key. */
  get privateKey(): string {
    return `0x${this.record.key}`;
  }

  async create(mirror: Mirror): Promise<void> {
    const { sdk } = this.connection;
    const key = sdk.PrivateKey.fromStringECDSA(this.record.key);
    const creation = (): Transaction =>
      new sdk.AccountCreateTransaction()
        .setECDSAKeyWithAlias(key)
        .setInitialBalance(sdk.Hbar.fromTinybars(String(this.#funding)))
        // As for an account that an EVM wallet makes.
        .setMaxAutomaticTokenAssociations(-1);
    const sent = await this.connection.send('create the signer', creation, key);
    this.record.accountId = sent.createdAccountId;
    writeKeyFile(this.file, this.record);
    await this.connection.awaitOnMirror(sent, mirror);
    await mirror.until(`the signer ${this.accountId}`, () => mirror.account(this.record.evmAddress));
  }

  /** Brings the balance back to `fundingHbar`. */
  async topUp(mirror: Mirror): Promise<void> {
    const { sdk, operator } = this.connection;
    await this.connection.catchUp(mirror);
    const account = await mirror.account(this.accountId);
    if (!account)
      throw infrastructure(`The signer ${this.accountId} no longer exists.`, 'The app must not delete its account.');
    const lacking = this.#funding - account.balance.balance;
    if (100n * lacking < this.#funding * TOP_UP_PERCENT) return;
    const transfer = (): Transaction =>
      new sdk.TransferTransaction()
        .addHbarTransfer(operator.accountId, sdk.Hbar.fromTinybars(String(-lacking)))
        .addHbarTransfer(this.accountId, sdk.Hbar.fromTinybars(String(lacking)));
    await this.connection.awaitOnMirror(await this.connection.send('top up the signer', transfer), mirror);
  }
}
