import { dollars, expenseFor } from '../../../lib/expenses.js';
import { requireUser } from '../../../lib/sessions.js';

export default async function Expense({ params }) {
  const expense = expenseFor(await requireUser(), (await params).id);
  return (
    <>
      <h1>{expense.title}</h1>
      <p>Amount: ${dollars(expense)}</p>
      <p role="status">Status: {expense.status}</p>
      {expense.receipt_name && <a href={`/expenses/${expense.id}/receipt`}>Receipt</a>}
    </>
  );
}
