import { expect, test } from 'vitest';
import { discover } from '../../harness/job/discovery/index.js';
import { pathToFollow, patternOf } from '../../harness/tiers/routes/links.js';
import { newSymptoms, symptomsOf } from '../../harness/verdict/old-failures.js';
import { Project } from '../support/project.js';

async function discovered(files: Record<string, object | string>) {
  const project = new Project({ '.git/HEAD': '', 'package.json': '', ...files });
  const read = async (file: string) => (file in files ? project.read(file) : '');
  const spec = { root: project.root, file: 'task' } as never;
  return discover(spec, [{ files: Object.keys(files), read }], process.env);
}

const found = async (files: Record<string, object | string>) => (await discovered(files)).found;

test.each([
  ['plain tools', { build: 'tsc -b && vite build', lint: 'eslint .' }, { vite: '7' }, []],
  ['tests, which may share its data', { build: 'vite build', test: 'vitest run' }, { vite: '7' }, ['test']],
  ['an API beside it', { build: 'vite build', dev: 'node api.js & vite' }, { vite: '7' }, undefined],
  ['a linter that writes', { build: 'vite build', lint: 'eslint . --fix' }, { vite: '7' }, ['lint']],
  ['a generator before the build', { prebuild: 'node generate.js', build: 'vite build' }, { vite: '7' }, undefined],
  ['a framework whose build writes where it serves', { build: 'vite build' }, { '@sveltejs/kit': '2' }, undefined],
])('what a found server needs, with %s', async (_, scripts, devDependencies, needs) => {
  const { spec } = await discovered({ 'package.json': { scripts: { dev: 'vite', ...scripts }, devDependencies } });
  expect(spec.smoke!.server.needs).toEqual(needs);
});

test.each<[string, Record<string, object | string>, string[]]>([
  [
    'Vite',
    { 'package.json': { scripts: { dev: 'vite', build: 'vite build' }, devDependencies: { vite: '7' } } },
    ['build: npm run build', 'Vite: npm run dev'],
  ],
  [
    'Next.js with no script',
    { 'package.json': { dependencies: { next: '16' } }, 'yarn.lock': '' },
    ['Next.js: yarn next dev --port $PORT'],
  ],
  [
    'SvelteKit, not its Vite',
    {
      'package.json': { scripts: { dev: 'vite dev' }, devDependencies: { vite: '7', '@sveltejs/kit': '2' } },
      'bun.lock': '',
    },
    ['SvelteKit: bun run dev'],
  ],
  [
    'workspaces',
    {
      'package.json': {},
      'pnpm-workspace.yaml': { packages: ['apps/*'] },
      'apps/web/package.json': { scripts: { lint: 'eslint', start: 'node .' } },
      'old/package.json': { scripts: { lint: 'x' } },
    },
    ['lint:apps/web: cd apps/web && pnpm run lint', 'server: cd apps/web && pnpm run start'],
  ],
  [
    'a script that calls one which deploys',
    { 'package.json': { scripts: { build: 'npm run ship', ship: 'wrangler deploy' } } },
    [],
  ],
  ['a hook that publishes', { 'package.json': { scripts: { build: 'tsc', postbuild: 'npm publish' } } }, []],
  [
    'a test that watches',
    { 'package.json': { scripts: { test: 'jest --watch', 'test:ci': 'jest --watchAll=false' } } },
    ['test: CI=true npm run test:ci'],
  ],
  [
    "npm's placeholder and a library's dev",
    { 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1', dev: 'tsc -w' } } },
    [],
  ],
  ['a BOM', { 'package.json': '\uFEFF{"scripts":{"lint":"eslint"}}' }, ['lint: npm run lint']],
  ['Python', { 'tests/test_a.py': '' }, ['pytest: python3 -m pytest -q']],
])('discovery: %s', async (_, files, checks) => {
  expect(await found(files)).toEqual(checks);
});

test.each(['build', 'test', 'dev'])('a "%s" script that deploys on only one tree is run on neither', async (name) => {
  const spec = { root: new Project({ '.git/HEAD': '' }).root, file: 'task' } as never;
  const versions = ['node a.js', 'node a.js && wrangler deploy'].map((line) => ({
    files: ['package.json'],
    read: async () => JSON.stringify({ scripts: { [name]: line } }),
  }));

  for (const order of [versions, versions.toReversed()])
    await expect(discover(spec, order, process.env)).rejects.toThrow(`"${name}" in ./package.json may deploy`);
});

test.each([
  ['/orders?page=2#top', '', '/orders?page=2'],
  ['/#/orders', '', '/#/orders'],
  ['/auth/sign_out', '', undefined],
  ['/bye', 'Log out', undefined],
  ['/notes/1/delete', '', undefined],
  ['/deleteUser?id=3', '', undefined],
  ['/cart/clear', '', undefined],
  ['/deliveries', '', '/deliveries'],
  ['http://localhost:1//example.test/a', '', undefined],
  ['/report.pdf', '', undefined],
  ['//example.test/a', '', undefined],
])('the link %s "%s" leads to %s', (href, text, path) => {
  expect(pathToFollow({ href: new URL(href, 'http://localhost:1').href, text }, 'http://localhost:1')).toBe(path);
});

test('pages share a pattern if only an id or a value differs', () => {
  const paths = ['/orders/12?page=2', '/orders/97/?page=3', '/settings/profile', '/settings/billing'];

  expect(new Set(paths.map(patternOf)).size).toBe(3);
});

test.each([
  ['FAIL a.js (12 ms)\n/tmp/x/workspace/a.js:3 error', 'FAIL a.js (1.5 s)\n/y/workspace/a.js:9 error', 0],
  ['FAIL a.js', 'FAIL a.js\nFAIL b.js', 1],
  ['3:1 error unused', '3:1 error unused\n9:1 error unused', 1],
  ['FAIL a.js\nFAIL b.js', 'FAIL b.js\nok c.js', 0],
  ['FAIL a.js', 'FAIL a.js\n \u001B[32m✓\u001B[39m shows an error\n# Subtest: fails well\nok 2 - fails well', 0],
  ['Tests 1 failed (1)', 'Tests 1 failed | 1 passed (2)', 0],
  ['=== 2 failed in 1s ===', '== 1 failed, 3 passed in 2s ==', 0],
  ['1 failed, 4 passed', '3 failed, 2 passed', 2],
  ['FAILED (failures=1)', 'FAILED (failures=2)', 1],
  ['failed with status 401', 'failed with status 500', 1],
])('after %j, %j has %i new symptoms', (before, after, amount) => {
  const symptoms = (output: string) => symptomsOf({ id: 'a', status: 'fail', durationMs: 0 }, output);

  expect(newSymptoms(symptoms(before), symptoms(after))).toHaveLength(amount);
});

test("a bundle's new hash is no new failure, and a further file is", () => {
  const symptoms = (...files: string[]) =>
    symptomsOf({ id: 'a', status: 'fail', durationMs: 0 }, files.map((file) => `[warn] ${file}`).join('\n'));
  const before = symptoms('nodes/2.b41e77a0.js', 'index-Dq_c-wLx.css');
  const rebuilt = ['nodes/2.9c03da1f.js', 'index-aB3dEfgh.css'];

  expect(newSymptoms(before, symptoms(...rebuilt))).toEqual([]);
  expect(newSymptoms(before, symptoms(...rebuilt, 'src/cart.js'))).toEqual(['[warn] src/cart.js']);
});
