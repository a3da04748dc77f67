import { createRequire } from 'node:module';
import path from 'node:path';
import type { Problem } from '../../spec/parse/problems.js';
import { bestEffort } from '../../system/errors.js';

/** The files that would import another Playwright than the one that runs them, which it refuses in words of its own. */
export function secondPlaywright(files: string[]): Problem[] {
  const ours = playwrightOf(import.meta.url);
  return files.flatMap((file) => {
    const theirs = playwrightOf(file);
    if (!theirs || theirs === ours) return [];
    const message = `There are two copies of Playwright: this file imports ${theirs}, and the harness runs ${ours}.`;
    const remedy =
      'Install vitest-harness beside the first, or leave one copy of @playwright/test, as `npm dedupe` does.';
    return { file, line: 1, message, remedy };
  });
}

function playwrightOf(importer: string): string | undefined {
  return bestEffort(() => path.dirname(createRequire(importer).resolve('@playwright/test/package.json')));
}
