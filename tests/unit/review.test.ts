import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { inert } from '../../harness/report/markdown.js';
import { publishable } from '../../harness/report/publishable.js';
import { pullRequestOf } from '../../harness/report/pull-request.js';
import { reportOf } from '../../harness/report/report.js';
import { summaryOf } from '../../harness/report/summary.js';
import { EMPTY_PLAN } from '../../harness/store/plan.js';
import { stateOf } from '../../harness/store/reduce.js';
import { Redactor } from '../../harness/system/redactor.js';
import { withScratch } from '../../harness/system/scratch.js';
import { changedFiles } from '../../harness/workspace/changed-files.js';

const redactor = new Redactor();
redactor.add(['hunter2_hunter2']);
const HIDDEN = { redactor, projects: ['/home/ada/shop (1)'], others: ['/home/ada', '/tmp', '/'] };
const PLAN = {
  ...EMPTY_PLAN,
  checkIds: ['semantic:C1'],
  increments: [{ file: 'prd.md', title: 'Totals', digest: 'd' }],
  statements: { 'semantic:C1': 'It adds up.' },
};
const START = [
  { ...PLAN, type: 'run-started', inProject: [] },
  { type: 'increment-started', file: 'prd.md', digest: 'd', prd: 'Show totals.' },
];
const turn = (attempt: number, rest = {}) => [
  { attempt, type: 'turn-started' },
  { attempt, type: 'turn-finished', commit: `c${attempt}`, files: [], ...rest },
];
const checked = (commit: string, outcomes: object[], rest = {}) => ({
  type: 'checked',
  commit,
  checkIds: outcomes.map(({ id }) => id),
  validation: { outcomes, commandResults: [], ...rest },
});
const file = (name: string, rest = {}) => ({ path: name, kind: 'added', added: 2, removed: 0, ...rest });
const delivered = (commit: string) => ({ type: 'delivered', digest: 'd', commit, to: { branch: 'b', commit: 'x' } });

function runOf(events: object[], kind: string) {
  const key = { formatVersion: 1, at: new Date().toISOString(), spec: 'x', trial: 1, increment: 1, cycle: 1 };
  const state = stateOf(events.map((event) => ({ ...key, attempt: 0, ...event })) as never);
  return { state, report: reportOf(state, { ...key, ending: { kind } } as never) };
}

function textAfter(events: object[], kind: string) {
  const { state, report } = runOf(events, kind);
  return pullRequestOf(state, report, HIDDEN);
}

test('a blocked run says that its files were not checked, and not that nothing passed', () => {
  const { report } = runOf([...START, ...turn(1, { blocked: 'No key.' })], 'blocked');

  expect(summaryOf({ ending: report.ending, outcomes: report.checks, report })).toContain(
    'BLOCKED x: the latest files were not checked, attempt 1',
  );
});

test('the text tells what changed, what was not checked, and what people did on the way', () => {
  const edited = { ...PLAN, checksDigest: 'other', statements: { 'semantic:C1': 'It shows a number.' } };
  const changes = [
    file('GENERATION_NOTES.md'),
    file('db/1.sql', { topic: 'migration' }),
    file('package.json', { topic: 'dependencies', packages: ['adds zod ^4'] }),
  ];
  const outcomes = [{ id: 'semantic:C1', status: 'pass', before: 'fail' }];

  const text = textAfter(
    [
      ...START,
      ...turn(1, { blocked: 'Ask @ada.' }),
      { attempt: 1, type: 'edits-committed', by: 'user', commit: 'u', files: ['sum.js'] },
      { ...edited, attempt: 1, type: 'cycle-started' },
      START[1],
      ...turn(2),
      checked('c2', outcomes, { changes, notChecked: ['There is no lint script.'] }),
      { attempt: 2, type: 'approved', by: 'ada', tree: 't' },
      delivered('c2'),
    ],
    'passed',
  );

  expect(text.split('\n').filter(Boolean)).toEqual([
    '# Totals',
    '**Passed.** All 1 check passed after 2 attempts.',
    '## What was asked',
    '    Show totals.',
    '## What changed',
    '2 files, +4 −0.',
    '- **Migrations: db/1.sql (added)**',
    '- **Dependencies: package.json adds zod ^4**',
    '- `db/1.sql` added, +2 −0',
    '- `package.json` added, +2 −0',
    '## What newly passes',
    '- `semantic:C1` It shows a number.',
    '## What was not checked',
    '- There is no lint script.',
    '## What a person did or must know',
    'In attempt 1, the agent said that it was blocked:',
    '    Ask @ada.',
    'The contract was edited during the run, after attempt 1:',
    '    - semantic:C1 It adds up.',
    '    + semantic:C1 It shows a number.',
    '- Edits by the user, after attempt 1: sum.js',
    '- ada approved the work after attempt 2',
  ]);
});

test('a branch that the run has left behind is described as it was delivered', () => {
  const first = checked('c1', [{ id: 'a', status: 'pass' }], { changes: [file('first.js')] });
  const second = checked('c2', [{ id: 'b', status: 'fail' }], { changes: [file('second.js')] });

  const text = textAfter([...START, ...turn(1), first, delivered('c1'), ...turn(2), second], 'failed');

  expect(text).toMatch(/An earlier commit passed[^]*ended as "failed"[^]*first\.js/);
  expect(text).not.toMatch(/second\.js|What fails/);
});

test("a huge failure fits GitHub's limit, with no path, secret or token", () => {
  const details = 'Error in /home/ada/shop (1)/a.js: hunter2_hunter2, session 9f8e7d6c5b4a39281706f5e4';
  const many = Array.from({ length: 2000 }, (_, index) => `${index}-hunter2_hunter2`);
  const outcomes = many.map((id) => ({ id, status: 'fail', before: 'pass', details, warning: 'Slow.' }));
  const [started, brief] = START;
  const events = [
    { ...started, branch: { base: 'main' } },
    brief,
    { type: 'edits-committed', by: 'branch', commit: 'c', files: [] },
    checked('c', outcomes, { changes: many.map((name) => file(name)), notChecked: many }),
  ];

  const text = textAfter(events, 'failed');

  expect(text).toContain('**broke:** `0-[redacted]`\n\n    Error in a.js: [redacted], session [redacted]');
  expect(text).toMatch(/… and \d+ more, in the report/);
  expect(text).not.toContain('hunter2');
  expect(text.length).toBeLessThan(65_536);
});

test.each([
  ['at file:///home/ada/shop (1)/src/a.js:3', 'at src/a.js:3'],
  ['cd /home/ada/shop (1)', 'cd .'],
  ['"/home/ada/.npm/log" and /tmp/x/tree/a.js', '"…/.npm/log" and …/x/tree/a.js'],
  ['GET /home/adam, /api/tmp/1 and /orders', 'GET /home/adam, /api/tmp/1 and /orders'],
  ['git+https://ada:pw@host.test/a', 'git+https://[redacted]@host.test/a'],
])('published, %s is %s', (text, published) => {
  expect(publishable({ text }, HIDDEN)).toEqual({ text: published });
});

test.each([
  ['ask @ada, fixes #1', 'ask `@ada,` fixes `#1`'],
  ['<img src=x> [a](b)', '\\<img src=x\\> \\[a\\](b)'],
  ['`@ada` https://a.test', '`` `@ada` `` `https://a.test`'],
  ['a\n# b', 'a `#` b'],
])('%j stays text', (text, markdown) => {
  expect(inert(text)).toBe(markdown);
});

test('migrations and packages are told from the other changes', () =>
  withScratch('changes', async (folder) => {
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@a.test', ...args], { cwd: folder, stdio: 'pipe' });
    const commit = (files: Record<string, string>) => {
      for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
      git('add', '.');
      git('commit', '--no-gpg-sign', '-m', 'a');
    };
    git('init');
    commit({ 'package.json': JSON.stringify({ dependencies: { a: '1', b: '1', c: '1' } }) });
    const manifest = { dependencies: { a: '2' }, devDependencies: { c: '1', d: '1' } };
    commit({ 'package.json': `\uFEFF${JSON.stringify(manifest)}`, 'a\tb.png': '\0', 'up.sql': 'a\nb\n' });

    expect(await changedFiles(path.join(folder, '.git'), 'HEAD^', 'HEAD')).toEqual([
      file('a\tb.png', { added: 0 }),
      file('package.json', {
        kind: 'changed',
        added: 1,
        removed: 1,
        topic: 'dependencies',
        packages: ['moves a from 1 to 2', 'adds d 1', 'removes b'],
      }),
      file('up.sql', { topic: 'migration' }),
    ]);
  }));
