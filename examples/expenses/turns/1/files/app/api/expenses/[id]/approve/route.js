import { approve } from '../../../../../lib/expenses.js';
import { mayApprove } from '../../../../../lib/permissions.js';
import { currentUser } from '../../../../../lib/sessions.js';

export async function POST(_, { params }) {
  const user = await currentUser();
  if (!mayApprove(user)) return Response.json({ error: 'Only a manager may approve.' }, { status: user ? 403 : 401 });
  await approve(user, (await params).id);
  return Response.json({ status: 'approved' });
}
