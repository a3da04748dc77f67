import { entityIdAt, entityNumber, longZeroAddress, nanosAt } from '../units.js';
import type { Account, Allowance, Entry, Movement, Nft, StoredFile, Token, Topic } from './entities.js';

export type * from './entities.js';

export const NODE_ACCOUNT = '0.0.3';

/** Ends a transaction or a query with one of the network's status codes. */
export class Rejection extends Error {}

/** Hedera would serve the request. Whoever catches this adds it to `unsimulated`, so that the app is not blamed. */
export class NotSimulated extends Error {}

export function notSimulated(what: string): never {
  throw new NotSimulated(`${what} is not simulated`);
}

export function ensure(condition: unknown, status: string): asserts condition {
  if (!condition) throw new Rejection(status);
}

export function attempt<Value>(work: () => Value, success = 'SUCCESS'): { status: string; value?: Value } {
  try {
    return { status: success, value: work() };
  } catch (error) {
    if (error instanceof Rejection) return { status: error.message };
    throw error;
  }
}

export function isContract({ id, key }: Account): boolean {
  return key === id;
}

export function addressOf({ id, evmAddress }: Pick<Account, 'id' | 'evmAddress'>): string {
  return evmAddress ?? longZeroAddress(id);
}

/** Balances are sums over the entries, so the lagging mirror can ask for them as of any time. */
export class State {
  readonly accounts = new Map<string, Account>();
  readonly topics = new Map<string, Topic>();
  readonly tokens = new Map<string, Token>();
  readonly files = new Map<string, StoredFile>();
  readonly entries: Entry[] = [];
  /** Each time that a client asked for what Hedera has and this ledger lacks. */
  readonly unsimulated: string[] = [];
  readonly startedAt = nanosAt(Date.now());
  #lastNumber = 1000;

  /** The result undoes all that happened since, but for topics and files. */
  snapshot(): () => void {
    const accounts = [...this.accounts.values()].map((account) => ({ ...account, tokens: new Set(account.tokens) }));
    const [length, lastNumber] = [this.entries.length, this.#lastNumber];
    return (): void => {
      this.accounts.clear();
      for (const account of accounts) this.accounts.set(account.id, account);
      for (const id of this.tokens.keys()) if (entityNumber(id) > lastNumber) this.tokens.delete(id);
      this.entries.length = length;
      this.#lastNumber = lastNumber;
    };
  }

  addAccount(fields: Omit<Account, 'id' | 'tokens'>): Account {
    const account = { ...fields, id: this.newId(), tokens: new Set<string>() };
    this.accounts.set(account.id, account);
    return account;
  }

  get nextId(): string {
    return `0.0.${this.#lastNumber + 1}`;
  }

  newId(): string {
    return `0.0.${++this.#lastNumber}`;
  }

  nextTimestamp(): bigint {
    const [now, last] = [nanosAt(Date.now()), this.entries.at(-1)?.at ?? 0n];
    return now > last ? now : last + 1n;
  }

  /** By id, or by either of its EVM addresses. */
  find(name: string): Account | undefined {
    const byId = this.accounts.get(entityIdAt(name) ?? name);
    return byId ?? [...this.accounts.values()].findLast(({ evmAddress }) => evmAddress === name);
  }

  findToken(name: string): Token | undefined {
    return this.tokens.get(entityIdAt(name) ?? name);
  }

  liveAccount(name: string): Account {
    const account = this.find(name);
    ensure(account, 'INVALID_ACCOUNT_ID');
    ensure(account.deletedAt === undefined, 'ACCOUNT_DELETED');
    return account;
  }

  #entriesUpTo(asOf?: bigint): Entry[] {
    return this.entries.filter(({ at }) => asOf === undefined || at <= asOf);
  }

  /** An NFT counts as one unit of its token. */
  movements(asOf?: bigint): Movement[] {
    const unit = (account: string | undefined, token: string, amount: bigint): Movement[] =>
      account ? [{ account, token, amount }] : [];
    return this.#entriesUpTo(asOf).flatMap(({ movements, nfts = [] }) => [
      ...movements,
      ...nfts.flatMap(({ from, owner, token }) => [...unit(from, token, -1n), ...unit(owner, token, 1n)]),
    ]);
  }

  /** The burnt ones too. */
  nfts(asOf?: bigint): Nft[] {
    const changes = this.#entriesUpTo(asOf).flatMap(({ nfts = [] }) => nfts);
    return [...new Map(changes.map((nft) => [`${nft.token} ${nft.serial}`, nft])).values()];
  }

  nft(token: string, serial: bigint): Nft | undefined {
    return this.nfts().find((nft) => nft.token === token && nft.serial === serial && nft.owner);
  }

  allowances(asOf?: bigint, planned: Allowance[] = []): Allowance[] {
    const changes = [...this.#entriesUpTo(asOf).flatMap(({ allowances = [] }) => allowances), ...planned];
    const latest = new Map(changes.map((each) => [`${each.owner} ${each.spender} ${each.token}`, each]));
    return [...latest.values()].filter(({ amount }) => amount > 0n);
  }

  allowance(owner: string, spender: string, token?: string): Allowance | undefined {
    return this.allowances().find((each) => each.owner === owner && each.spender === spender && each.token === token);
  }

  balance(account: string, token?: string, asOf?: bigint): bigint {
    return total(this.movements(asOf).filter((movement) => movement.account === account && movement.token === token));
  }

  supply(token: string, asOf?: bigint): bigint {
    return total(this.movements(asOf).filter((movement) => movement.token === token));
  }
}

export function total(movements: Movement[]): bigint {
  return movements.reduce((sum, { amount }) => sum + amount, 0n);
}

/** One movement for each account and token, as the network reports them. */
export function netted(movements: Movement[]): Movement[] {
  const sums = new Map<string, Movement>();
  for (const movement of movements) {
    const key = `${movement.account} ${movement.token}`;
    const sum = sums.get(key);
    sums.set(key, { ...sum, ...movement, amount: movement.amount + (sum?.amount ?? 0n) });
  }
  return [...sums.values()].filter(({ amount }) => amount !== 0n);
}
