import { markup, type Content } from './markup.js';
import { pre } from './page.js';

const KINDS: [RegExp, string][] = [
  [/^diff --git /, 'file'],
  [/^@@/, 'hunk'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
];
/** What git prints between a file's first line and its first hunk. */
const FILE_HEADER = /(?<=^diff --git .*\n(?:\w.*\n)*)(?:index .*\n|--- .*\n\+\+\+ .*\n)/gm;

export function diffView(patch: string): Content {
  const lines = patch.replace(FILE_HEADER, '').trimEnd().split('\n');
  return pre(
    lines.map((line) => {
      const kind = KINDS.find(([pattern]) => pattern.test(line))?.[1] ?? '';
      const text = kind === 'file' ? line.replace(/^diff --git (.+) \1$/, '$1') : line;
      return markup`<span class="line ${kind}">${text || ' '}</span>`;
    }),
  );
}
