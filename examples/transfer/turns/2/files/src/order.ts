import type { Order } from '../server/bank.ts';
import { parseAmount } from './money.ts';

export function readOrder(form: FormData): Order {
  const amountCents = parseAmount(String(form.get('amount')));
  if (amountCents === undefined) throw new Error('Enter an amount above zero, such as 12.34');
  return { from: String(form.get('from')), to: String(form.get('to')), amountCents };
}
