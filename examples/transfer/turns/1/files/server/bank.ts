export interface Account {
  id: string;
  name: string;
  balanceCents: number;
}

export interface Order {
  from: string;
  to: string;
  amountCents: number;
}

export interface Transfer extends Order {
  id: number;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const OPENING: Account[] = [
  { id: 'checking', name: 'Checking', balanceCents: 100_000 },
  { id: 'savings', name: 'Savings', balanceCents: 25_000 },
];

export const accounts: Account[] = structuredClone(OPENING);
export const transfers: Transfer[] = [];

export function reset(): void {
  Object.assign(accounts, structuredClone(OPENING));
  transfers.length = 0;
}

export function move({ from, to, amountCents }: Order): Transfer {
  const source = accounts.find(({ id }) => id === from);
  const target = accounts.find(({ id }) => id === to);
  if (!source || !target || source === target) throw new Refusal(422, 'Choose two different accounts');
  if (!Number.isSafeInteger(amountCents) || amountCents <= 0) throw new Refusal(422, 'Enter an amount above zero');
  if (amountCents > source.balanceCents) throw new Refusal(422, 'Not enough money');
  source.balanceCents -= amountCents;
  target.balanceCents += amountCents;
  const done = { id: transfers.length + 1, from, to, amountCents };
  transfers.unshift(done);
  return done;
}
