/** @module-tag slow */
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { withPlugin } from '../../harness/authoring/init/add-plugin.js';
import { packageManagerOf } from '../../harness/spec/resources/package-managers.js';
import { loadSpec } from '../../harness/spec/load.js';
import { findPlaceholders } from '../../harness/spec/lint/placeholders.js';
import { contentsOf, emptyProject, NO_BROWSER } from '../support/new-user.js';
import { Project, REPO, spec } from '../support/project.js';

const placeholdersOf = (project: Project) =>
  findPlaceholders(loadSpec(project.path('specs/x.yaml')).spec!).map(
    ({ file, line }) => `${path.basename(file)}:${line}`,
  );

test('init writes a spec that passes with no browser, starts no agent, and overwrites nothing', async () => {
  const project = emptyProject({
    'bin/codex': '#!/bin/sh\ntouch "$HOME/started"',
    'vite.config.js': "export default { root: 'web', plugins: [] };\n",
  });
  const env = { ...NO_BROWSER, PATH: `${project.path('bin')}:${path.dirname(process.execPath)}:/usr/bin:/bin` };
  const { code, stdout } = await project.harness(['init', 'x'], env);

  expect(code).toBe(0);
  expect(stdout).toMatch(/Agents on PATH: .*codex/);
  expect(stdout).toContain('vite.config.js sets "root"');
  expect(stdout).toContain('No Chromium starts here');
  const line = Number(/change specs\/x.yaml:(\d+) /.exec(stdout)![1]);
  expect(project.read('specs/x.yaml').split('\n')[line - 1]).toMatch(/^generator: \{ provider: replay/);
  expect(project.exists('../home/started')).toBe(false);
  expect(project.exists('seeds/x/.gitignore')).toBe(true);
  expect(project.read('vite.config.js')).toContain('plugins: [harness()]');
  expect((await project.run(NO_BROWSER)).code).toBe(0);

  fs.rmSync(project.path('specs/x.yaml'));
  const before = contentsOf(project);
  const again = await project.harness(['init', 'x'], env);
  expect([again.code, again.stderr]).toEqual([2, expect.stringContaining('docs/prds/x.md')]);
  expect((await project.harness(['init', '../x'])).code).toBe(2);
  expect(contentsOf(project)).toEqual(before);
});

test('the Hedera skeleton stops a run at each placeholder, and loads once they are filled in', async () => {
  const config = 'module.exports = {};';
  const project = emptyProject({ 'vitest.config.cjs': config });
  expect((await project.harness(['init', 'x', '--template', 'scaffold-hbar'])).stdout).toContain(
    "Add `import('vitest-harness').then(",
  );
  expect(project.read('vitest.config.cjs')).toBe(config);

  const { code, stderr } = await project.run();
  const marked = Object.entries(contentsOf(project)).flatMap(([file, text]) =>
    text
      .split('\n')
      .flatMap((line, index) => (line.includes('REPLACE_ME') ? [`${file.slice(2)}:${index + 1}: A placeholder`] : [])),
  );
  expect([code, project.exists('runs'), marked.length > 10]).toEqual([2, false, true]);
  for (const place of marked) expect(stderr).toContain(place);

  for (const [file, text] of Object.entries(contentsOf(project)))
    project.write({ [file]: text.replaceAll('REPLACE_ME', 'wall') });
  expect((await project.harness(['doctor', '--recipe-only'])).code).toBe(0);
});

test('ordinary prose, comments and checks against placeholders are no placeholders', () => {
  const project = new Project({
    'prd.md':
      '# TODO\r\n\r\nA todo app.\r\n- TODO: tasks not begun\r\nReplace me later, and the `REPLACE_ME` of the seed.\r\nTBD\r\n',
    'specs/x.yaml': '# REPLACE_ME\nprd: prd.md\ncontract: c.json\nvalidators: { static: s.json }',
    's.json': { textAssertions: [{ file: 'a', contains: ['TODO'], notContains: ['REPLACE_ME'] }] },
    'c.json':
      '{ "assertions": [\n{ "id": "C1", "statement": "TODO items are listed." },\n{ "id": "C2", "statement": "TODO" }] }',
  });
  expect(placeholdersOf(project)).toEqual(['prd.md:6', 'c.json:3']);
});

const SKELETON = path.join(REPO, 'tests/fixtures/hedera-harness/skeleton');

test("a skeleton in hedera-harness's format is caught, and its finished specs are not", () => {
  const at = (name: string) => path.join(SKELETON, name);
  const validators = { static: at('static.json'), playwright: at('playwright-smoke.yaml') };
  const project = new Project({
    'specs/x.yaml': spec({ prd: at('prd.md'), contract: at('acceptance-contract.json'), validators }),
  });
  expect(placeholdersOf(project)).toEqual([
    'prd.md:1',
    'prd.md:3',
    'prd.md:7',
    'acceptance-contract.json:2',
    'static.json:2',
    'playwright-smoke.yaml:6',
  ]);
  for (const name of fs.readdirSync(path.join(SKELETON, '../specs')))
    expect(findPlaceholders(loadSpec(path.join(SKELETON, '../specs', name)).spec!)).toEqual([]);
});

describe('the plugin is added to a config', () => {
  const IMPORT = "import { harness } from 'vitest-harness';\n";

  test.each([
    [
      'export default defineConfig({ plugins: [react()] });',
      'export default defineConfig({ plugins: [harness(), react()] });',
    ],
    [
      'export default {\n  test: {}, // plugins: []\n};',
      'export default {\n  plugins: [harness()],\n  test: {}, // plugins: []\n};',
    ],
    [
      'export default defineConfig(() => ({ ...a, plugins: [] }));',
      'export default defineConfig(() => ({ ...a, plugins: [harness()] }));',
    ],
    [
      'const c = {} satisfies C;\nexport default c;',
      'const c = {plugins: [harness()]} satisfies C;\nexport default c;',
    ],
    [
      'export default mergeConfig(a, defineConfig({ b }));',
      'export default mergeConfig(a, defineConfig({ plugins: [harness()], b }));',
    ],
  ])('%j', (before, after) => expect(withPlugin(before, 'vite.config.ts')).toBe(IMPORT + after));

  test('with its BOM, line ends, quotes and first directive', () => {
    const head = '\uFEFF/// <reference types="vitest" />\r\n';
    expect(withPlugin(`${head}import a from "a"\r\nexport default {}`, 'vite.config.ts')).toBe(
      `${head}import { harness } from "vitest-harness"\r\nimport a from "a"\r\nexport default {plugins: [harness()]}`,
    );
  });

  test.each([
    'export default { plugins };',
    'export default { plugins: [], ...base };',
    'export default wrap({});',
    'const c = {}; c.plugins = []; export default c;',
    'export default () => { if (a) return {}; return { b }; };',
    'const harness = 1; export default {};',
    'export default {',
  ])('but not to %j', (code) => expect(withPlugin(code, 'vite.config.ts')).toBeUndefined());
});

test.each([
  ['pnpm', { 'pnpm-lock.yaml': '' }],
  ['yarn', { 'yarn.lock': '' }],
  ['bun', { 'bun.lock': '' }],
  ['yarn', { 'package-lock.json': '{}', 'package.json': { packageManager: 'yarn@4.1.0' } }],
  ['npm', {}],
])('%s is known from a subfolder of %j', async (name, files) => {
  expect((await packageManagerOf(new Project({ ...files, '.git/HEAD': '' }).path('seed'), {})).name).toBe(name);
});
