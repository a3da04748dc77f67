import { addNote } from '../../../lib/notes.js';
import { currentUser } from '../../../lib/sessions.js';

export async function POST(request) {
  const user = await currentUser();
  if (!user) return Response.json({ error: 'Log in first.' }, { status: 401 });
  const { text } = await request.json().catch(() => ({}));
  if (typeof text !== 'string' || !text.trim()) return Response.json({ error: 'Give a text.' }, { status: 400 });
  return Response.json(await addNote(user, text.trim()), { status: 201 });
}
