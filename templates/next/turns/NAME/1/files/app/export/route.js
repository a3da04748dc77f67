import { notesOf } from '../../lib/notes.js';
import { requireUser } from '../../lib/sessions.js';

export async function GET() {
  const lines = notesOf(await requireUser()).map(({ text }) => text);
  const headers = { 'content-type': 'text/plain', 'content-disposition': 'attachment; filename=notes.txt' };
  return new Response(['Your notes', ...lines].join('\n'), { headers });
}
