import { revalidatePath } from 'next/cache';
import { claim, dollars, expensesOf } from '../../lib/expenses.js';
import { mayApprove } from '../../lib/permissions.js';
import { receiptOf } from '../../lib/receipts.js';
import { requireUser } from '../../lib/sessions.js';

async function submit(form) {
  'use server';
  const receipt = await receiptOf(form.get('receipt'));
  claim(await requireUser(), { title: form.get('title'), amount: form.get('amount'), receipt });
  revalidatePath('/expenses');
}

export default async function Expenses() {
  const user = await requireUser();
  return (
    <>
      <h1>Your expenses</h1>
      <form action={submit}>
        <label>
          Title <input name="title" required />
        </label>
        <label>
          Amount <input name="amount" type="number" min="0.01" step="0.01" required />
        </label>
        <label>
          Receipt <input name="receipt" type="file" />
        </label>
        <button>Submit</button>
      </form>
      <ul>
        {expensesOf(user).map((expense) => (
          <li key={expense.id}>
            <a href={`/expenses/${expense.id}`}>{expense.title}</a>: ${dollars(expense)}, {expense.status}
          </li>
        ))}
      </ul>
      <a href="/expenses/export">Export</a> {mayApprove(user) && <a href="/approvals">Approvals</a>}
    </>
  );
}
