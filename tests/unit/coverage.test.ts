import { expect, test } from 'vitest';
import { trace } from '../../harness/coverage/index.js';
import { unrunLines } from '../../harness/coverage/unrun-lines.js';
import { describeCoverage } from '../../harness/report/coverage.js';

const ranWhole = (url: string, source: string) => ({
  url,
  source,
  functions: [{ ranges: [{ startOffset: 0, endOffset: source.length, count: 1 }] }],
});

test.each([
  ['by its path', 'file:///app/index.js', 'serve();', ['index.js']],
  ['by its text, under another address', 'http://localhost:1/static/index.js?v=2', 'draw();', ['public/index.js']],
  ["not as the server's file of that name", 'http://localhost:1/index.js', 'draw();', ['public/index.js']],
  ['not by a name alone', 'http://localhost:1/vendor/index.js', 'other();', []],
  ['not as a copy of the file that ran', 'file:///app/old/index.js', 'serve();', []],
])('a script is traced to a file %s', (_, url, source, files) => {
  const texts = new Map([
    ['index.js', 'serve();\n'],
    ['public/index.js', 'draw();\n'],
  ]);
  const tree = { folder: '/app', files: [...texts.keys(), 'old/index.js'], texts };
  expect([...trace([ranWhole(url, source)], tree).ran.keys()]).toEqual(files);
});

test('a built script with no source map is named', () => {
  const tree = { folder: '/app', files: ['src/a.ts'], texts: new Map([['src/a.ts', 'a();']]) };
  const scripts = ['file:///app/dist/a.js', 'file:///usr/lib/npm.js'].map((url) => ranWhole(url, 'a();'));
  expect(trace(scripts, tree).untraced).toEqual(['dist/a.js']);
});

test('types, imports and comments are never listed, even of a file that was not loaded', () => {
  const text = "import a from 'a';\ninterface B {}\ndeclare const c: B;\nfunction d() {\n  // why\n\n  a();\n}\n";
  expect([...unrunLines('x.ts', text, [])!]).toEqual([4, 7, 8]);
  expect(unrunLines('x.ts', 'function {', [])).toBeUndefined();
});

test('lines are given as ranges', () => {
  expect(describeCoverage({ notRun: [{ file: 'a.js', lines: [1, 2, 3, 7] }], unknown: [], untraced: [] })).toEqual([
    'No check ran these changed lines: a.js:1-3, 7',
  ]);
});
