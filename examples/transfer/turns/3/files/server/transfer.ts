import { move, Refusal, type Order, type Transfer } from './bank.ts';

const byKey = new Map<string, Transfer>();

export function transfer(key: string, order: Order): Transfer {
  const first = byKey.get(key) ?? move(order);
  byKey.set(key, first);
  if (first.from === order.from && first.to === order.to && first.amountCents === order.amountCents) return first;
  throw new Refusal(409, 'This key was used for a different transfer');
}
