import fs from 'node:fs';
import { expect, test } from 'vitest';
import { evidenceOf } from '../../harness/model/check.js';
import { loadSpec } from '../../harness/spec/load.js';
import { staticTier } from '../../harness/tiers/static/index.js';
import { Tree } from '../../harness/tiers/tree.js';
import { shippedFiles } from '../../harness/workspace/shipped-files.js';
import { Project, type Files } from '../support/project.js';

/** Runs Tier 0 on an app, and gives each check's evidence, or "pass". */
async function check(
  rules: object,
  app: Files,
  { keys, arrange }: { keys?: object; arrange?(project: Project): void } = {},
) {
  const project = new Project({
    'specs/x.yaml': { validators: { static: 's.json' }, ...keys },
    's.json': rules,
    ...Object.fromEntries(Object.entries(app).map(([file, content]) => [`app/${file}`, content])),
  });
  arrange?.(project);
  const { spec, problems } = loadSpec(project.path('specs/x.yaml'));
  expect(problems).toEqual([]);
  const tree = new Tree(project.path('app'), await shippedFiles(project.path('app')), project.path('runs'));
  const chosen = new Set(staticTier.plan(spec).map(({ id }) => id));
  const { outcomes } = await staticTier.run({ spec, tree, chosen, onStep() {} } as never);
  return Object.fromEntries(
    outcomes.map((outcome) => [outcome.id, outcome.status === 'pass' ? 'pass' : evidenceOf(outcome)]),
  );
}

test('a required path is literal first, and a glob only by its wildcards', async () => {
  const required = [
    'app/(shop)/item/[id]/page.tsx',
    'app/[id]/page.tsx',
    'app/(shop)/**/*.tsx',
    'src/*.css',
    'README.md',
    'link',
  ];
  const app = { 'app/(shop)/item/[id]/page.tsx': '', 'app/i/page.tsx': '', 'readme.md': '' };
  const arrange = (project: Project) => fs.symlinkSync(project.path('prd.md'), project.path('app/link'));

  expect(await check({ fileAssertions: { required } }, app, { arrange })).toEqual({
    'required-file:app/(shop)/item/[id]/page.tsx': 'pass',
    'required-file:app/[id]/page.tsx': 'app/[id]/page.tsx does not exist.',
    'required-file:app/(shop)/**/*.tsx': 'pass',
    'required-file:src/*.css': 'Nothing matches src/*.css.',
    'required-file:README.md': 'README.md does not exist.\nThere is readme.md, in another letter case.',
    'required-file:link': 'link is a link to nothing inside the workspace.',
  });
});

test('a forbidden path fails even when git ignores it, and says so', async () => {
  const forbidden = ['.env', '**/*.pem', 'packages/hardhat', 'absent'];
  const app = {
    '.env': '',
    '.gitignore': '.env',
    '.keys/a.pem': '',
    'node_modules/x/b.pem': '',
    'packages/hardhat/a': '',
  };

  expect(await check({ fileAssertions: { forbidden } }, app)).toEqual({
    'forbidden-file:.env': expect.stringMatching(/^\.env exists.*\nGit would not commit it/),
    'forbidden-file:**/*.pem': '**/*.pem exists, and the spec forbids it.\n.keys/a.pem',
    'forbidden-file:packages/hardhat': 'packages/hardhat exists, and the spec forbids it.',
    'forbidden-file:absent': 'pass',
  });
});

const DOCUMENT = {
  list: [{ n: 1 }, 'b'],
  deps: { 'socket.io': '4' },
  one: 'x',
  none: null,
  map: { a: 1, b: 2 },
  'a.b': 1,
  a: { b: 2 },
  '': { x: 1 },
};

test.each([
  ['list.0.n', 1, true],
  ['list[0].n', 1, true],
  ['list[1]', 'b', true],
  ['deps.socket.io', '4', true],
  ['deps["socket.io"]', '4', true],
  ['["a.b"]', 1, true],
  ['one', ['x'], true],
  ['none', null, true],
  ['map', { b: 2, a: 1 }, true],
  ['list.0.n', '1', false],
  ['list.length', 2, false],
  ['absent', null, false],
  ['one', ['x', 'x'], false],
  ['map', { a: 1 }, false],
  ['a.b', 1, false],
])('JSON path %s against %j holds: %s', async (path, equals, holds) => {
  const results = await check({ jsonAssertions: [{ file: 'a.json', path, equals }] }, { 'a.json': DOCUMENT });
  expect(results[`json:a.json:${path}`]).toMatch(holds ? /^pass$/ : `expected: ${JSON.stringify(equals)}\nactual: `);
});

test('a missing or unparsable JSON file fails its test', async () => {
  const files = ['gone.json', 'broken.json', 'package.json', 'tsconfig.json', 'bom.json'];
  const commented = '{ // yes\n"a": 1 }';
  const app = {
    'broken.json': '{\n"a": 1,\n}',
    'package.json': commented,
    'tsconfig.json': commented,
    'bom.json': '\uFEFF{"a":1}',
  };

  expect(
    Object.values(await check({ jsonAssertions: files.map((file) => ({ file, path: 'a', equals: 1 })) }, app)),
  ).toEqual([
    'gone.json does not exist.',
    expect.stringMatching(/^broken.json is not valid JSON: .* line 3/),
    expect.stringContaining('package.json is not valid JSON'),
    'pass',
    'pass',
  ]);
});

test('text must be present or absent, and a missing file proves neither', async () => {
  const textAssertions = [
    { file: 'a.md', contains: ['one\ntwo', 'three'], notContains: ['TODO', 'four'] },
    { file: 'gone.md', notContains: ['x'] },
  ];
  expect(await check({ textAssertions }, { 'a.md': 'one\r\ntwo\r\nTODO' })).toEqual({
    'text:a.md:one\\ntwo': 'pass',
    'text:a.md:three': 'a.md does not contain "three".',
    'no-text:a.md:TODO': 'a.md contains "TODO" on line 3, and must not.',
    'no-text:a.md:four': 'pass',
    'no-text:gone.md:x': 'gone.md does not exist.',
  });
});

test('the secret scan reads every text file that ships, and shows no secret', async () => {
  const line = `KEY=${'a1'.repeat(16)}`;
  const app = {
    'dist/deploy.sh': `#\n${line}`,
    'cache/Dockerfile': `${line}\r\n`,
    'nul.txt': `\0\n${line}`,
    'utf16.txt': Buffer.from(`\uFEFF\r\n${line}\r\n`, 'utf16le'),
    'large.txt': `${'padding\n'.repeat(131_070)}${line}\n${'padding\n'.repeat(140_000)}${line}`,
    'nested/.git/HEAD': 'ref: refs/heads/main',
    'nested/.git/objects/keep': '',
    'nested/.git/refs/keep': '',
    'nested/a': line,
    'docs/allowed.md': line,
    'ignored/a': line,
    'node_modules/a': line,
    '.gitignore': 'ignored',
  };
  const patterns = [
    { name: 'key', pattern: '^KEY=[0-9a-f]{32}$', allowIn: ['docs/*.md'] },
    { name: 'other', pattern: 'BEGIN RSA' },
  ];

  const results = await check({ secretScan: { patterns } }, app);

  expect(results['secret-pattern:key'].split('\n').slice(1).toSorted()).toEqual([
    'cache/Dockerfile:1',
    'dist/deploy.sh:2',
    'large.txt:131071',
    'large.txt:271072',
    'nested/a:1',
    'nul.txt:2',
    'utf16.txt:2',
  ]);
  expect(results['secret-pattern:key']).not.toContain('a1a1');
  expect(results['secret-pattern:other']).toBe('pass');
});

test('a pattern that runs away ends with a message', async () => {
  const scan = check(
    { secretScan: { patterns: [{ name: 'slow', pattern: '(a+)+$' }] } },
    { 'a.txt': `${'a'.repeat(60)}!` },
  );
  await expect(scan).rejects.toMatchObject({
    code: 'bad-spec',
    message: expect.stringContaining('s.json:4: The pattern "slow" did not finish on a.txt'),
  });
});

test('constraints are checked', async () => {
  const keys = {
    constraints: { packageManager: 'yarn@3.2.3', workspaces: ['p/web', 'p/api'], forbiddenWorkspaces: ['p/old'] },
  };

  expect(await check({}, { 'yarn.lock': '', 'p/web/package-lock.json': '', 'p/old/a': '' }, { keys })).toEqual({
    'constraint:packageManager': expect.stringMatching(/must use yarn.*\np\/web\/package-lock.json$/),
    'constraint:workspaces:p/web': 'pass',
    'constraint:workspaces:p/api': 'p/api does not exist.',
    'constraint:forbiddenWorkspaces:p/old': 'p/old exists, and the spec forbids it.',
  });
  expect(await check({}, { 'package.json': { packageManager: 'pnpm@9' } }, { keys })).toMatchObject({
    'constraint:packageManager': 'The project must use yarn, but package.json names pnpm@9.',
  });
});
