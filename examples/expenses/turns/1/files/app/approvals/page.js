import { revalidatePath } from 'next/cache';
import { forbidden } from 'next/navigation';
import { approve, dollars, pendingExpenses } from '../../lib/expenses.js';
import { mayApprove } from '../../lib/permissions.js';
import { requireUser } from '../../lib/sessions.js';

async function requireManager() {
  const user = await requireUser();
  return mayApprove(user) ? user : forbidden();
}

async function submit(form) {
  'use server';
  await approve(await requireManager(), form.get('id'));
  revalidatePath('/approvals');
}

export default async function Approvals() {
  await requireManager();
  return (
    <>
      <h1>Waiting for approval</h1>
      <ul>
        {pendingExpenses().map((expense) => (
          <li key={expense.id}>
            <form action={submit}>
              {expense.name}: {expense.title}, ${dollars(expense)}{' '}
              <button name="id" value={expense.id}>
                Approve
              </button>
            </form>
          </li>
        ))}
      </ul>
    </>
  );
}
