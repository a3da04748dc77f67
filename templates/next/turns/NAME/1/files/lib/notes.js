import { database } from './database.js';
import { linkTo, sendMail } from './mail.js';

export function notesOf(user) {
  return database().all('SELECT id, text FROM notes WHERE user_id = ? ORDER BY id DESC', [user.id]);
}

export async function addNote(user, text) {
  const { lastInsertRowid: id } = database().run('INSERT INTO notes (user_id, text) VALUES (?, ?)', [user.id, text]);
  await sendMail({ to: user.email, subject: 'Note saved', text: `${text}\n\n${linkTo(`/notes/${id}`)}` });
  return { id, text };
}
