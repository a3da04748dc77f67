import { entityIdAt, entityNumber } from '../units.js';
import { ensure, netted, NODE_ACCOUNT, type Account, type Effect, type Entry, type State } from './state.js';

/** A transaction while it is handled. Its children are on the ledger at once, so that each sees the one before. */
export class PendingTransaction {
  readonly #index: number;

  /** `creationFee` is what the payer is charged for each account that a transfer brings about. */
  constructor(
    readonly state: State,
    readonly id: string,
    readonly payer: string,
    readonly at: bigint,
    private readonly creationFee = 0n,
  ) {
    this.#index = state.entries.length;
  }

  get children(): Entry[] {
    return this.state.entries.slice(this.#index);
  }

  get childFees(): bigint {
    return this.children.reduce((sum, { fee }) => sum + fee, 0n);
  }

  addChild(name: string, result: string, { movements = [], ...effect }: Effect = {}, fee = 0n): void {
    const { state, id, payer, at } = this;
    const parent = { at, nonce: state.entries.length - this.#index + 1 };
    const child = { ...effect, id, payer, parent, name, memo: '', result, fee, movements: netted(movements) };
    state.entries.push({ ...child, at: at + BigInt(parent.nonce) });
  }

  /** What is sent to an unknown EVM address makes a hollow account. */
  recipient(name: string): Account {
    const { state, at } = this;
    if (state.find(name) || !name.startsWith('0x')) return state.liveAccount(name);
    ensure(!entityIdAt(name), 'INVALID_ALIAS_KEY');
    const account = state.addAccount({ evmAddress: name, maxAssociations: -1, createdAt: at });
    const receipt = { accountID: { accountNum: entityNumber(account.id) } };
    this.addChild('CRYPTOCREATEACCOUNT', 'SUCCESS', { entityId: account.id, receipt }, this.creationFee);
    return account;
  }

  /** As on Hedera, the parent's transfers hold the fees of its children too. */
  finish(entry: Omit<Entry, 'id' | 'payer' | 'at'>, feePayer = this.payer): Entry {
    const { id, payer, at } = this;
    const fees = entry.fee + this.childFees;
    const movements = netted([
      { account: feePayer, amount: -fees },
      { account: NODE_ACCOUNT, amount: fees },
      ...entry.movements,
    ]);
    const parent = { ...entry, id, payer, at, movements };
    this.state.entries.splice(this.#index, 0, parent);
    return parent;
  }
}
