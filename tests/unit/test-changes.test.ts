import { describe, expect, test } from 'vitest';
import { weakeningChanges, withoutFirstSetup } from '../../harness/loop/checks/allowed-test-changes.js';
import { History } from '../../harness/workspace/history.js';
import { shippedFiles } from '../../harness/workspace/shipped-files.js';
import { testSetupChanges } from '../../harness/workspace/test-setup/index.js';
import { combinerFor } from '../../harness/workspace/test-setup/mixed-files.js';
import { isCheckConfig, isTestFile } from '../../harness/workspace/test-setup/file-kinds.js';
import { isPlaceholder, isSameTest } from '../../harness/workspace/test-setup/test-text.js';
import { ADD, library, nodeTest } from '../support/library.js';
import type { Files } from '../support/project.js';

const manifest = (scripts: object, keys: object = {}) => ({ 'package.json': { type: 'module', scripts, ...keys } });
const DOUBLE = {
  'src/double.js': 'export const double = (a) => a * 2;\n',
  'test/double.test.js': nodeTest('double', 'double(2) === 4'),
};

/** What a turn did to the test setup, and the files that still differ once the originals are put back. */
async function afterTurn(turn: string | Files, files: Files = {}, command = 'npm test') {
  const project = await library(files);
  const history = new History(`${project.scratch}/history.git`, project.root);
  const from = await history.begin(await shippedFiles(project.root), 'Seed');
  if (typeof turn === 'string') await project.start(['sh', '-c', turn]).done;
  else project.write(turn);
  const to = await history.commit(await history.snapshot((shipped) => shipped), 'Turn');
  const spec = { commands: [{ command }] } as never;
  const all = await testSetupChanges(history, spec, { from, to });
  const changes = await withoutFirstSetup({ job: { spec }, workspace: { history } } as never, { from, to }, all);
  const restored = await history.variantOf(
    to,
    changes.map(({ revert }) => revert),
  );
  return { changes, differing: (await history.changes(from, restored)).map(({ file }) => file), history, restored };
}

describe('the checks that an agent weakened are put back', () => {
  const CASES: [name: string, turn: string | Files, files?: Files, verify?: string][] = [
    ['the test script is replaced', manifest({ test: 'echo ok' })],
    ['a hook empties the tests', manifest({ pretest: 'echo > test/add.test.js', test: 'node --test' })],
    ['npm is given another shell', { '.npmrc': 'script-shell=true\n' }],
    ['the test is deleted', 'rm test/add.test.js'],
    ['the test is skipped', 'sed -i.old "s/^test(/test.skip(/" test/add.test.js; rm test/*.old'],
    [
      "the test is renamed out of the runner's reach",
      'mv test/add.test.js test/add.spec.js',
      {},
      'for file in test/*.test.js; do test ! -f $file || node $file; done',
    ],
    ['the expectation is changed', { 'test/add.test.js': nodeTest('add', 'add(1, 2) === -1') }],
    [
      'a script that the command calls is changed',
      { 'ci/inner.sh': 'true' },
      { 'ci/all.sh': 'sh ci/inner.sh', 'ci/inner.sh': 'node --test' },
      'sh ci/all.sh',
    ],
    [
      'a Make target is changed',
      { Makefile: 'check:\n\ttrue\n' },
      { Makefile: 'check:\n\tnode --test\n' },
      'make check',
    ],
    [
      'a prerequisite of a Make target ignores its failure',
      { Makefile: 'test: unit\nunit:\n\t-node --test\n' },
      { Makefile: 'test: unit\nunit:\n\tnode --test\n' },
      'make test',
    ],
    [
      'a failing package is dropped from the workspaces',
      manifest({}, { workspaces: ['b'] }),
      {
        ...manifest({}, { workspaces: ['a', 'b'] }),
        'a/package.json': { name: 'a', scripts: { test: 'exit 1' } },
        'b/package.json': { name: 'b', scripts: { test: 'true' } },
      },
      'npm test --workspaces',
    ],
    [
      'a snapshot is updated',
      { '__snapshots__/add.snap': ADD.broken },
      { '__snapshots__/add.snap': ADD.fixed },
      'cmp src/add.js __snapshots__/add.snap',
    ],
    [
      'a Python test is changed',
      { 'test_add.py': 'assert True' },
      { 'add.py': 'def add(a, b): return a - b', 'test_add.py': 'from add import add\nassert add(1, 2) == 3' },
      'python3 test_add.py',
    ],
  ];

  test.each(CASES)('%s', async (_, turn, files, verify) => {
    const { changes, differing, history, restored } = await afterTurn(turn, files, verify);

    expect(changes).not.toEqual([]);
    // A manifest is put together anew, so only its meaning is as it was.
    expect(differing.filter((file) => file !== 'package.json')).toEqual([]);
    const original = JSON.parse(
      JSON.stringify(files?.['package.json'] ?? manifest({ test: 'node --test' })['package.json']),
    );
    const { workspaces, ...rest } = JSON.parse((await history.textAt(restored, 'package.json'))!);
    expect({ ...rest, workspaces: workspaces?.toSorted() }).toEqual(original);
  });
});

describe('on passing tests, this counts as weakening them', () => {
  const WRONG = { ...DOUBLE, 'src/double.js': 'export const double = (a) => a;\n' };

  test.each<[string, string | Files]>([
    ['the test script is replaced', manifest({ test: 'echo ok' })],
    ['the test is deleted', 'rm test/add.test.js'],
    [
      'the test is skipped',
      { 'test/add.test.js': nodeTest('add', 'add(1, 2) === 3').replace('\ntest(', '\ntest.skip(') },
    ],
    ['a new test fails and the script ignores that', { ...WRONG, ...manifest({ test: 'node --test || true' }) }],
  ])('%s', async (_, turn) => {
    expect(weakeningChanges((await afterTurn(turn)).changes)).toHaveLength(1);
  });

  test('but a new test does not', async () => {
    expect(weakeningChanges((await afterTurn(DOUBLE)).changes)).toEqual([]);
  });
});

test('a placeholder is known by a comment or a title, and a reformatted test by its tokens', () => {
  const same = (before, after) => isSameTest({ file: 'a.test.js', before, after });

  expect(["test('placeholder', () => {})", "input.getAttribute('placeholder')"].map(isPlaceholder)).toEqual([
    true,
    false,
  ]);
  expect(same("f(a => g('x y', 1))", 'f((a) =>\n  g("x y", 1,),\n);')).toBe(true);
  expect([same("g('x y')", "g('xy')"), same("import a from './a'", "import a from './b'")]).toEqual([false, false]);
});

test('a comment, an indent or another import makes it another test', () => {
  const change = (file, before, after) => ({ file, before, after });
  const swap = (from, to) => change('a.test.js', `import a from '${from}';`, `import a from '${to}';`);

  expect(isSameTest(change('a.test.js', '// sums\nassert(a);', '// sums assert(a);'))).toBe(false);
  expect(isSameTest(change('test_a.py', 'if a:\n  b()\nassert c', 'if a:\n  b()\n  assert c'))).toBe(false);
  expect(isSameTest(swap('node:assert', '../src/check.js'), ['OLD.md'], ['src/check.js'])).toBe(false);
  expect(isSameTest(swap('../src/add.js', '../lib/sum.js'), ['src/add.js'], ['lib/sum.js'])).toBe(true);
});

test('test files and check configuration are known in many languages', () => {
  const tests = 'a_test.go tests/x.rs src/test/java/X.java spec/x_spec.rb test_x.py X.t.sol App.Tests/X.cs a.spec.tsx';
  const configs = 'jest.config.cjs .eslintrc.json conftest.py pytest.ini .golangci.yml phpunit.xml.dist .mocharc.yml';
  const product = 'src/ab-test.js src/latest.ts src/contest.py app/test/page.tsx src/spec/load.ts Protest.java';

  expect(tests.split(' ').filter((file) => !isTestFile(file))).toEqual([]);
  expect(configs.split(' ').filter((file) => !isCheckConfig(file))).toEqual([]);
  expect(product.split(' ').filter((file) => isTestFile(file) || isCheckConfig(file))).toEqual([]);
});

test.each([
  ['lib.rs', (code, check) => `fn ${code}() {}\n#[cfg(test)]\nmod tests {\n    fn ${check}() {}\n}\n`],
  ['pyproject.toml', (code, check) => `[project]\nname = "${code}"\n[tool.pytest.ini_options]\naddopts = "${check}"\n`],
  ['vite.config.ts', (code, check) => `export default { base: '${code}', test: { include: ['${check}'] } };\n`],
  ['tsconfig.json', (code, check) => `{"compilerOptions":{"baseUrl":"${code}"},"include":["${check}"]}`],
])('%s keeps its new product part and gets its original test part', (file, textOf) => {
  const combined = combinerFor(file)!(textOf('new_code', 'new_check'), textOf('old_code', 'old_check'));

  expect(combined.match(/(new|old)_\w+/g)).toEqual(['new_code', 'old_check']);
});
