import type { Order } from '../server/bank.ts';

export function readOrder(form: FormData): Order {
  return { from: String(form.get('from')), to: String(form.get('to')), amountCents: String(form.get('amount')) };
}
