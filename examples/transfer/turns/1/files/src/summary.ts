import type { Transfer } from '../server/bank.ts';
import { formatCents } from './money.ts';

export function summarise(transfers: Transfer[]): string {
  return `Latest: ${formatCents(transfers[0].amountCents)}`;
}
