import { dollars, expensesOf } from '../../../lib/expenses.js';
import { requireUser } from '../../../lib/sessions.js';

/** A spreadsheet would run a cell that starts like a formula. */
function cell(text) {
  return `"${text.replace(/^[=+@-]/, "'$&").replaceAll('"', '""')}"`;
}

export async function GET() {
  const rows = expensesOf(await requireUser()).map((each) => [cell(each.title), dollars(each), each.status].join());
  const headers = { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=expenses.csv' };
  return new Response(['title,amount,status', ...rows].join('\r\n'), { headers });
}
