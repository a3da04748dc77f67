import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Page } from '@playwright/test';
import { badSpec } from '../../spec/parse/problems.js';
import { messageOf } from '../../system/abort.js';
import { fileDigest } from '../../system/disk.js';
import { plain } from '../../system/text.js';

export type LoginScript = (page: Page) => Promise<unknown>;

interface Vite {
  runnerImport(file: string, config: object): Promise<{ module: { default?: unknown } }>;
}

const loaded = new Map<string, Promise<LoginScript>>();

/** Each version of a file is loaded once, before an agent's turn could change what it imports. */
export function loadLoginScript(file: string): Promise<LoginScript> {
  const key = `${file} ${fileDigest(file)}`;
  if (!loaded.has(key)) loaded.set(key, load(file));
  return loaded.get(key)!.catch((error: unknown) => {
    loaded.delete(key);
    const message = `The login script cannot be loaded: ${plain(messageOf(error)).split('\n')[0]}`;
    throw badSpec([{ file, line: 1, message, remedy: 'Write it as: export default async (page) => { … }' }]);
  });
}

async function load(file: string): Promise<LoginScript> {
  // Vitest's own Vite compiles TypeScript on every version of Node.
  const vitest = createRequire(import.meta.url).resolve('vitest/package.json');
  const vite = (await import(pathToFileURL(createRequire(vitest).resolve('vite')).href)) as Vite;
  const { module } = await vite.runnerImport(file, { logLevel: 'silent' });
  if (typeof module.default !== 'function') throw new Error('its default export is not a function.');
  return module.default as LoginScript;
}
