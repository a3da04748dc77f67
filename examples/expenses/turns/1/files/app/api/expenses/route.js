import { claim } from '../../../lib/expenses.js';
import { currentUser } from '../../../lib/sessions.js';

export async function POST(request) {
  const user = await currentUser();
  if (!user) return Response.json({ error: 'Log in first.' }, { status: 401 });
  const { title, amount } = await request.json().catch(() => ({}));
  const expense = claim(user, { title, amount });
  if (!expense) return Response.json({ error: 'Give a title and an amount above 0.' }, { status: 400 });
  const { id, cents, status } = expense;
  return Response.json({ id, title: expense.title, amount: cents / 100, status }, { status: 201 });
}
