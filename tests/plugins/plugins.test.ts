import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { migrateEvent } from '../../harness/plugins/hedera/report.js';
import { loadSpec } from '../../harness/spec/load.js';
import { commands, Project, REPO, spec } from '../support/project.js';

const BUNDLE_SIZE = fs.readFileSync(path.join(REPO, 'examples/plugins/bundle-size.mjs'), 'utf8');
const ID = 'bundle-size:dist/app.js';
const LARGE = Array.from({ length: 900 }, (_, index) => Math.sin(index)).join();
const withPlugin = (text: string, keys: object = {}) =>
  new Project({
    'specs/x.yaml': spec({ plugins: ['own.mjs'], validators: { commands: 'c.json' }, ...keys }),
    'own.mjs': text,
    'c.json': commands({ build: 'mkdir -p dist; cp app.txt dist/app.js' }),
    'seed/.gitignore': 'dist',
    'turns/1/files/app.txt': LARGE,
    'turns/2/files/app.txt': 'small',
    'app/app.txt': LARGE,
  });

test('the documented tier is repaired in a run, and shows in JUnit and the report', async () => {
  const project = withPlugin(BUNDLE_SIZE, { bundleSize: { 'dist/app.js': 1 } });

  const { code, cases } = await project.junit(['specs/x']);

  expect([code, cases[ID].state]).toEqual([0, 'passed']);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/FAIL bundle-size:dist\/app.js[^]*of 1 allowed/);
  expect(project.report).toMatchObject({ bundleSize: { over: 0 }, chainValidation: null });
  expect(project.artifact('report.html')).toContain('1 over budget');
  expect(fs.readFileSync(path.join(REPO, 'docs/guides/plugins.md'), 'utf8')).toContain(BUNDLE_SIZE.replace(/.*\n/, ''));
});

test('it fails validate, and blocks in the hook', async () => {
  const project = withPlugin(BUNDLE_SIZE, { bundleSize: { 'dist/app.js': 1 } });

  const { code, stdout } = await project.validate();
  expect([code, project.report.validation.findings[0]]).toMatchObject([1, { id: ID, category: 'bundle-size' }]);
  expect(stdout).toMatch(/bundles +1 over budget/);

  const hook = await project.harness(['hook', '--agent', 'claude', 'specs/x.yaml', '--workspace', 'app']);
  expect(hook.stdout).toMatch(/"block".*bundle-size:dist\/app.js/);
});

test.each([
  ['return { outcomes: [] }', 1, 'gave no result'],
  ["return { outcomes: [{ id: 'own', status: true }] }", 3, 'The tier "own" failed'],
  ['throw new Error(context.env.GREETING)', 3, 'hello'],
])('a tier that does `%s` is no pass, and is torn down', async (body, exitCode, words) => {
  const project = withPlugin(`export default {
    name: 'own',
    async setUp(host) { host.onTearDown(async () => host.warn('torn down')); return { variables: { GREETING: 'hello' } }; },
    tiers: [{ name: 'own', plan: () => [{ id: 'own', description: 'Holds.' }], async run(context) { ${body} } }],
  };`);

  const { code, output } = await project.validate();

  expect([code, output.includes(words), output.includes('torn down')], output).toEqual([exitCode, true, true]);
});

test.each([
  ['export const name = 1', {}, 'cannot be loaded'],
  ["export default { name: 'a', keys: (z) => ({ seed: z.any() }) }", {}, 'the key "seed" is taken'],
  [BUNDLE_SIZE, { bundleSize: { a: 'big' } }, '"bundleSize.a" has the wrong type'],
  [BUNDLE_SIZE, { bundelSize: {} }, 'Unknown key "bundelSize"'],
])('a mistake in a plugin or its keys is named: %#', (text, keys, message) => {
  expect(loadSpec(withPlugin(text, keys).path('specs/x.yaml')).problems[0].message).toContain(message);
});

test("the last release's events of the chain are migrated", () => {
  const result = { id: 'C1', passed: true, startedAt: '', endedAt: '', missing: [], transactions: [] };

  expect(
    [
      { type: 'run-started', checkIds: ['command:a', 'chain-deploy:1'] },
      { type: 'chain-opened', network: 'testnet' },
      { type: 'checked', validation: { outcomes: [], chain: [result] } },
      { type: 'chain-closed', sweep: { state: 'deleted', message: '' } },
    ].map(migrateEvent),
  ).toMatchObject([
    { pluginTiers: { 'chain-deploy:1': 'chain' } },
    { type: 'plugin-reported', part: { warning: expect.stringContaining('HBAR'), data: { network: 'testnet' } } },
    { validation: { outcomes: [], parts: { chainValidation: { data: { assertions: [result] } } } } },
    { part: { closing: 'signer deleted', warning: '' } },
  ]);
});

test('the core does not name Hedera', () => {
  const files = fs.readdirSync(path.join(REPO, 'harness'), { recursive: true, encoding: 'utf8' });
  const core = files.filter((file) => file.endsWith('.ts') && !file.startsWith('plugins/'));
  // The tool whose files we read, and the name of a starter, are no part of the chain.
  const namesIt = (file: string) =>
    /hedera(?!-harness)|(?<!scaffold-)hbar|chainValidation/i.test(
      fs.readFileSync(path.join(REPO, 'harness', file), 'utf8'),
    );

  expect(core.filter(namesIt)).toEqual([]);
});
