import { move, type Order, type Transfer } from './bank.ts';

export function transfer(_key: string, order: Order): Transfer {
  return move(order);
}
