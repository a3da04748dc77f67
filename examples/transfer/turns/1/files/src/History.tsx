import type { ReactElement } from 'react';
import type { Transfer } from '../server/bank.ts';
import { useApi } from './client.ts';
import { formatCents } from './money.ts';
import { summarise } from './summary.ts';

export function History(): ReactElement {
  const [transfers] = useApi<Transfer[]>('/transfers');
  return (
    <>
      <h1>Transfer history</h1>
      <p>{transfers ? summarise(transfers) : 'Loading…'}</p>
      <ol aria-label="Transfers">
        {transfers?.map(({ id, from, to, amountCents }) => (
          <li key={id}>
            {formatCents(amountCents)} from {from} to {to}
          </li>
        ))}
      </ol>
    </>
  );
}
