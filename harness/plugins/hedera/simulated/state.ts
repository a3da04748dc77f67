import type { Transaction } from 'ethers/transaction';
import { entityIdAt, entityNumber, longZeroAddress, nanosAt } from '../units.js';

export const NODE_ACCOUNT = '0.0.3';

export interface Account {
  id: string;
  /** A public key as hex, or a contract's own id. A hollow account has none until it first signs. */
  key?: string;
  evmAddress?: string;
  nonce?: number;
  /** A contract's runtime bytecode. */
  code?: string;
  /** How many more tokens it takes without being asked; negative for any number. */
  freeAssociations: number;
  tokens: Set<string>;
  createdAt: bigint;
  deletedAt?: bigint;
}

export interface Topic {
  id: string;
  memo: string;
  submitKey?: string | null;
  createdAt: bigint;
}

export interface Token {
  id: string;
  name: string;
  symbol: string;
  decimals: number;
  treasury: string;
  supplyKey?: string | null;
  createdAt: bigint;
}

/** HBAR in tinybars, where there is no token. */
export interface Movement {
  account: string;
  amount: bigint;
  token?: string;
}

export interface Message {
  base64: string;
  sequenceNumber: number;
  chunk?: { number: number; total: number; payer: string; validStart: bigint };
}

/** What a transaction did. */
export interface Effect {
  entityId?: string;
  movements?: Movement[];
  message?: Message;
  receipt?: object;
}

export interface Log {
  address: string;
  contractId?: string;
  topics: string[];
  data: string;
}

/** What the EVM made of a wallet's transaction. */
export interface ContractCall {
  transaction: Transaction;
  senderId: string;
  /** Of what was called or created. */
  address: string;
  createdIds: string[];
  gasUsed: bigint;
  output: string;
  logs: Log[];
  bloom: string;
}

export interface Entry extends Effect {
  id: string;
  /** Set on a child, which has its parent's id. */
  parent?: { at: bigint; nonce: number };
  call?: ContractCall;
  payer: string;
  at: bigint;
  name: string;
  memo: string;
  result: string;
  fee: bigint;
  movements: Movement[];
}

/** Ends a transaction or a query with one of the network's status codes. */
export class Rejection extends Error {}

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
  readonly entries: Entry[] = [];
  readonly startedAt = nanosAt(Date.now());
  #lastNumber = 1000;

  /** The result undoes all that happened since, but for topics. */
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

  movements(asOf?: bigint): Movement[] {
    return this.entries.filter(({ at }) => asOf === undefined || at <= asOf).flatMap((entry) => entry.movements);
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
    sums.set(key, { ...movement, amount: movement.amount + (sums.get(key)?.amount ?? 0n) });
  }
  return [...sums.values()].filter(({ amount }) => amount !== 0n);
}
