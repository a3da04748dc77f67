import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Redactor } from '../../system/redactor.js';
import type { Wallet } from '../provisions.js';

/** Playwright writes a page's console and text to files by itself, and an app may have put the key in either. */
export function scrubLogs(wallet: Wallet, folder: string, redactor: Redactor): void {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const files = names.map((name) => path.join(folder, name));
  for (const file of files.filter((name) => /\.(log|md|txt|ya?ml|json)$/.test(name))) {
    const text = readFileSync(file, 'utf8');
    if (!wallet.isShownIn(text)) continue;
    writeFileSync(file, redactor.redact(text));
    if (path.basename(file) !== 'error-context.md') continue;
    // That file is the page's text at a failure, so the screenshots beside it show the key too.
    for (const image of files.filter((name) => name.endsWith('.png') && path.dirname(name) === path.dirname(file)))
      rmSync(image, { force: true });
  }
}
