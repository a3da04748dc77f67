import { randomBytes } from 'node:crypto';
import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { database } from './database.js';
import { passwordMatches } from './passwords.js';

const COOKIE = 'session';
const SECONDS = 7 * 24 * 3600;

/** Says whether the password was right. */
export async function logIn(email, password) {
  const user = database().get('SELECT * FROM users WHERE email = ?', [email.trim().toLowerCase()]);
  if (!user || !passwordMatches(password, user.password_hash)) return false;
  const token = randomBytes(32).toString('hex');
  database().run('INSERT INTO sessions VALUES (?, ?)', [token, user.id]);
  const secure = process.env.APP_URL?.startsWith('https:');
  (await cookies()).set(COOKIE, token, { httpOnly: true, sameSite: 'lax', secure, maxAge: SECONDS });
  return true;
}

export async function logOut() {
  const store = await cookies();
  database().run('DELETE FROM sessions WHERE token = ?', [store.get(COOKIE)?.value ?? '']);
  store.delete(COOKIE);
}

/** The user who is logged in, or null. */
export async function currentUser() {
  const token = (await cookies()).get(COOKIE)?.value ?? '';
  return database().get('SELECT id, name, email, role FROM users JOIN sessions ON user_id = id WHERE token = ?', [token]);
}

/** For a page: sends a visitor to the login form. */
export async function requireUser() {
  return (await currentUser()) ?? redirect('/login');
}
