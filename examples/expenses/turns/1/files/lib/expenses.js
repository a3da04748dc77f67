import { notFound } from 'next/navigation';
import { database } from './database.js';
import { linkTo, sendMail } from './mail.js';
import { maySee } from './permissions.js';

const SELECT = 'SELECT expenses.*, name, email FROM expenses JOIN users ON users.id = user_id';

export function dollars({ cents }) {
  return (cents / 100).toFixed(2);
}

export function expensesOf(user) {
  return database().all(`${SELECT} WHERE user_id = ? ORDER BY expenses.id DESC`, [user.id]);
}

export function pendingExpenses() {
  return database().all(`${SELECT} WHERE status = 'pending' ORDER BY expenses.id`);
}

export function expenseFor(user, id) {
  const expense = database().get(`${SELECT} WHERE expenses.id = ?`, [id]);
  return expense && maySee(user, expense) ? expense : notFound();
}

/** Gives nothing if the title or the amount is not valid. */
export function claim(user, { title, amount, receipt = {} }) {
  const cents = Math.round(Number(amount) * 100);
  if (typeof title !== 'string' || !title.trim() || !Number.isSafeInteger(cents) || cents <= 0) return undefined;
  const { lastInsertRowid } = database().run(
    'INSERT INTO expenses (user_id, title, cents, receipt_name, receipt) VALUES (?, ?, ?, ?, ?)',
    [user.id, title.trim(), cents, receipt.name ?? null, receipt.bytes ?? null],
  );
  return expenseFor(user, lastInsertRowid);
}

export async function approve(manager, id) {
  const expense = expenseFor(manager, id);
  const { changes } = database().run("UPDATE expenses SET status = 'approved' WHERE id = ? AND status = 'pending'", [
    id,
  ]);
  if (changes === 0) return;
  const text = `${manager.name} approved "${expense.title}".\n\n${linkTo(`/expenses/${expense.id}`)}`;
  await sendMail({ to: expense.email, subject: 'Your expense was approved', text });
}
