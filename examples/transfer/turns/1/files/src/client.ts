import { useCallback, useEffect, useState } from 'react';
import type { Order, Transfer } from '../server/bank.ts';

/** The API's answer for a path, and a function that asks again. */
export function useApi<Value>(path: string): [Value | undefined, () => Promise<void>] {
  const [value, setValue] = useState<Value>();
  const load = useCallback(async () => setValue(await (await fetch(`/api${path}`)).json()), [path]);
  useEffect(() => void load(), [load]);
  return [value, load];
}

export async function sendTransfer(key: string, order: Order): Promise<Transfer> {
  const response = await fetch('/api/transfers', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'Idempotency-Key': key },
    body: JSON.stringify(order),
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}
