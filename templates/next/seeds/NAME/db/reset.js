// Empties the database and adds the demo accounts. It is safe to run while the server does.
import { database } from '../lib/database.js';
import { hashPassword } from '../lib/passwords.js';

const ACCOUNTS = [
  ['Ada', 'ada@example.test', 'member'],
  ['Bob', 'bob@example.test', 'member'],
  ['Grace', 'grace@example.test', 'manager'],
];

const db = database();
for (const { name } of db.all("SELECT name FROM sqlite_schema WHERE type = 'table'")) db.exec(`DELETE FROM "${name}"`);
for (const account of ACCOUNTS) {
  const hash = hashPassword(process.env.DEMO_PASSWORD ?? 'demo-password');
  db.run('INSERT INTO users (name, email, role, password_hash) VALUES (?, ?, ?, ?)', [...account, hash]);
}
db.close();
