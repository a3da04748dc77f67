import { revalidatePath } from 'next/cache';
import { addNote, notesOf } from '../lib/notes.js';
import { requireUser } from '../lib/sessions.js';

async function save(form) {
  'use server';
  const text = (String(form.get('text')) || (await form.get('file').text())).trim();
  if (text) await addNote(await requireUser(), text);
  revalidatePath('/');
}

export default async function Home() {
  const notes = notesOf(await requireUser());
  return (
    <>
      <h1>Your notes</h1>
      <form action={save}>
        <label>
          Note <input name="text" />
        </label>
        <label>
          Or a text file <input name="file" type="file" />
        </label>
        <button>Save</button>
      </form>
      <ul>
        {notes.map(({ id, text }) => (
          <li key={id}>
            <a href={`/notes/${id}`}>{text}</a>
          </li>
        ))}
      </ul>
      <a href="/export">Export</a>
    </>
  );
}
