import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readDocument } from '../spec/document.js';
import type { HarnessOptions } from './plugin.js';
import type { Session } from './session.js';

export const PROJECT_NAME = 'specs';
const SPEC_FILE = /\.ya?ml$/i;

/** The specs' folder, and what goes with it. */
export interface Specs {
  folder: string;
  runs: string;
  session: Session;
  options: HarnessOptions;
}

export function isSpec({ folder }: Specs, id: string): boolean {
  return SPEC_FILE.test(id) && path.dirname(id) === folder;
}

export function escapeGlob(file: string): string {
  return file.replace(/[()[\]{}*?!+@|\\]/g, '\\$&');
}

export function specFiles({ folder }: Specs): string[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => SPEC_FILE.test(name))
    .map((name) => path.join(folder, name));
}

export function nestedSpecFiles({ folder }: Specs): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names
    .filter((name) => name.includes(path.sep) && SPEC_FILE.test(name))
    .map((name) => path.join(folder, name));
  return files.filter((file) => 'prd' in (readDocument(file, 'yaml', []) ?? {}));
}
