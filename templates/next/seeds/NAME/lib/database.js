import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import sqlite from 'node-sqlite3-wasm';

let connection;

/** SQLite, compiled to WebAssembly. Each file in db/tables is run when it is first used. */
export function database() {
  if (connection) return connection;
  mkdirSync('data', { recursive: true });
  connection = new sqlite.Database('data/app.db');
  connection.exec('PRAGMA busy_timeout = 5000');
  for (const file of readdirSync('db/tables')) connection.exec(readFileSync(`db/tables/${file}`, 'utf8'));
  return connection;
}
