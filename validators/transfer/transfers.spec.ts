import { randomUUID } from 'node:crypto';
import { expect, test, type APIRequestContext } from '@playwright/test';

async function balanceOf(request: APIRequestContext, id: string) {
  const accounts: { id: string; balanceCents: number }[] = await (await request.get('/api/accounts')).json();
  return accounts.find((account) => account.id === id)!.balanceCents;
}

function send(request: APIRequestContext, key: string, amountCents: number, to = 'savings') {
  return request.post('/api/transfers', {
    headers: { 'Idempotency-Key': key },
    data: { from: 'checking', to, amountCents },
  });
}

test('a retried transfer returns the first result and debits once', async ({ request }) => {
  const before = await balanceOf(request, 'checking');
  const key = randomUUID();

  const first = await send(request, key, 2500);
  const retry = await send(request, key, 2500);

  expect(first.status()).toBe(201);
  expect(before - (await balanceOf(request, 'checking')), 'cents debited').toBe(2500);
  expect(await retry.json()).toEqual(await first.json());
});

test('a transfer above the balance, or to the same account, is refused', async ({ request }) => {
  const before = await balanceOf(request, 'checking');

  const tooMuch = await send(request, randomUUID(), before + 1);
  const toItself = await send(request, randomUUID(), 100, 'checking');

  expect(tooMuch.status(), 'above the balance').toBe(422);
  expect(toItself.status(), 'to the same account').toBe(422);
  expect(await balanceOf(request, 'checking')).toBe(before);
});

test('the form moves money', async ({ page, request }) => {
  const before = await balanceOf(request, 'savings');
  await page.goto('/');

  await page.getByLabel('Amount').fill('12.34');
  await page.getByRole('button', { name: 'Send' }).click();

  await expect(page.getByRole('status')).toHaveText('Sent $12.34');
  expect(await balanceOf(request, 'savings')).toBe(before + 1234);
});
