import { nanosAt } from '../units.js';

export const NODE_ACCOUNT = '0.0.3';

export interface Account {
  id: string;
  key: string;
  evmAddress?: string;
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

export interface Entry extends Effect {
  id: string;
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

/** Balances are sums over the entries, so the lagging mirror can ask for them as of any time. */
export class State {
  readonly accounts = new Map<string, Account>();
  readonly topics = new Map<string, Topic>();
  readonly tokens = new Map<string, Token>();
  readonly entries: Entry[] = [];
  #lastNumber = 1000;

  newId(): string {
    return `0.0.${++this.#lastNumber}`;
  }

  nextTimestamp(): bigint {
    const [now, last] = [nanosAt(Date.now()), this.entries.at(-1)?.at ?? 0n];
    return now > last ? now : last + 1n;
  }

  find(name: string): Account | undefined {
    return this.accounts.get(name) ?? [...this.accounts.values()].findLast(({ evmAddress }) => evmAddress === name);
  }

  liveAccount(name: string): Account {
    const account = this.find(name);
    // The real network would create an account for an unknown address.
    ensure(account, name.startsWith('0x') ? 'NOT_SUPPORTED' : 'INVALID_ACCOUNT_ID');
    ensure(account.deletedAt === undefined, 'ACCOUNT_DELETED');
    return account;
  }

  movements(asOf?: bigint): Movement[] {
    return this.entries.filter(({ at }) => asOf === undefined || at <= asOf).flatMap((entry) => entry.movements);
  }

  balance(account: string, token?: string, asOf?: bigint): bigint {
    return total(this.movements(asOf).filter((movement) => movement.account === account && movement.token === token));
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
