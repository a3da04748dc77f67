import { useState, type ReactElement, type SubmitEvent } from 'react';
import type { Account } from '../server/bank.ts';
import { sendTransfer, useApi } from './client.ts';
import { formatCents } from './money.ts';
import { readOrder } from './order.ts';

export function Home(): ReactElement {
  const [accounts, reload] = useApi<Account[]>('/accounts');
  // The key changes only after a success, so that sending again after a lost answer is a retry.
  const [key, setKey] = useState(() => crypto.randomUUID());
  const [notice, setNotice] = useState<{ role: 'status' | 'alert'; text: string }>();

  async function submit(event: SubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    try {
      const { amountCents } = await sendTransfer(key, readOrder(new FormData(event.currentTarget)));
      setKey(crypto.randomUUID());
      await reload();
      setNotice({ role: 'status', text: `Sent ${formatCents(amountCents)}` });
    } catch (error) {
      setNotice({ role: 'alert', text: (error as Error).message });
    }
  }

  if (!accounts) return <p>Loading…</p>;
  const options = accounts.map(({ id, name }) => (
    <option key={id} value={id}>
      {name}
    </option>
  ));
  return (
    <>
      <h1>Send money</h1>
      <ul aria-label="Accounts">
        {accounts.map(({ id, name, balanceCents }) => (
          <li key={id}>
            {name}: <strong data-testid={`balance-${id}`}>{formatCents(balanceCents)}</strong>
          </li>
        ))}
      </ul>
      <form aria-label="Send money" onSubmit={submit}>
        <label>
          From{' '}
          <select name="from" defaultValue="checking">
            {options}
          </select>
        </label>
        <label>
          To{' '}
          <select name="to" defaultValue="savings">
            {options}
          </select>
        </label>
        <label>
          Amount <input name="amount" inputMode="decimal" required />
        </label>
        <button>Send</button>
      </form>
      {notice && <p role={notice.role}>{notice.text}</p>}
    </>
  );
}
