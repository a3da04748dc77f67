import { expect, test } from 'vitest';
import { scanImports } from '../../harness/tiers/user-tests/imports/scan.js';
import { Project } from '../support/project.js';

const PATHS = { compilerOptions: { paths: { '@/*': ['./seed/*'] } } };

function scan(specifier: string, files: object) {
  const project = new Project({ 'tests/a.test.ts': `import '${specifier}';`, 'seed/a.ts': '', ...files });
  const tests = [project.path('tests/a.test.ts')];
  const problems = [];
  const imports = scanImports(tests, { root: project.root, tests, appFolders: [project.path('seed')] }, problems);
  return problems[0]?.message ?? imports.files[tests[0]][specifier];
}

test.each([
  ['a file yet to be written', '@/new', { 'tsconfig.json': PATHS }, { app: './new' }],
  ['a jsconfig with a BOM', '@/a.ts', { 'jsconfig.json': `\uFEFF${JSON.stringify(PATHS)}` }, { app: './a.ts' }],
  [
    'a reference',
    '@/a.ts',
    { 'tsconfig.json': { references: [{ path: './b.json' }] }, 'b.json': PATHS },
    { app: './a.ts' },
  ],
  ['baseUrl', 'a.ts', { 'tsconfig.json': { compilerOptions: { baseUrl: 'seed' } } }, { app: './a.ts' }],
  ['a name that baseUrl lacks', 'other', { 'tsconfig.json': { compilerOptions: { baseUrl: 'seed' } } }, undefined],
  ['an empty tsconfig', 'other', { 'tsconfig.json': '' }, undefined],
  ['a missing base', '@/a.ts', { 'tsconfig.json': { extends: './gone' } }, expect.stringContaining('./gone')],
  ['a package, with a missing base', 'vitest', { 'tsconfig.json': { extends: './gone' } }, undefined],
])('an import is resolved by the tsconfig: %s', (_, specifier, files, target) => {
  expect(scan(specifier, files)).toEqual(target);
});
