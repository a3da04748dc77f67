import { notFound } from 'next/navigation';
import { notesOf } from '../../../lib/notes.js';
import { requireUser } from '../../../lib/sessions.js';

export default async function Note({ params }) {
  const { id } = await params;
  const note = notesOf(await requireUser()).find((each) => String(each.id) === id) ?? notFound();
  return <h1>{note.text}</h1>;
}
