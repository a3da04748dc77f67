import type { Transfer } from '../server/bank.ts';
import { formatCents } from './money.ts';

export function summarise(transfers: Transfer[]): string {
  return transfers.length === 0 ? 'No transfers yet' : `Latest: ${formatCents(transfers[0].amountCents)}`;
}
