import { readFileSync } from 'node:fs';

export const HELPERS_FILE = 'helpers.mjs';

const HEAD = `// What the recordings beside this file call. The harness writes it, and replays with its own copy, so an edit here
// counts only when Playwright runs them by itself.`;
/** None may import more than Node's own modules and the others. */
const MODULES = [
  '../../../system/loopback',
  '../../../browser/addresses',
  ...['pending-work', 'traffic', 'errors', 'navigation', 'observer', 'settle'].map(
    (name) => `../../../browser/observer/${name}`,
  ),
  ...['harness', 'watch', 'page', 'pointer', 'values'].map((name) => `../helpers/${name}`),
];

/** The compiled helpers as one module that needs nothing but Node. */
export function helpersText(): string {
  const lines = MODULES.flatMap((name) =>
    readFileSync(new URL(`${name}.js`, import.meta.url), 'utf8')
      .replace(/^(\/\/.*\n)+/, '')
      .split('\n'),
  );
  const imports = new Set(lines.filter((line) => /^import .*'node:/.test(line)));
  return [HEAD, ...imports, ...lines.filter((line) => !line.startsWith('import '))].join('\n');
}
