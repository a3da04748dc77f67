import { notFound } from 'next/navigation';
import { expenseFor } from '../../../../lib/expenses.js';
import { requireUser } from '../../../../lib/sessions.js';

export async function GET(_, { params }) {
  const { receipt, receipt_name: name } = expenseFor(await requireUser(), (await params).id);
  if (!name) notFound();
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
  const headers = { 'content-type': 'application/octet-stream', 'content-disposition': disposition };
  return new Response(receipt, { headers });
}
