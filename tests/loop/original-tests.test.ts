import { describe, expect, test } from 'vitest';
import { ADD, library, nodeTest } from '../support/library.js';
import { commands, Project, REPO, spec, type Files } from '../support/project.js';

const ID = 'harness:original-tests';
const manifest = (scripts: object, keys: object = {}) => ({ 'package.json': { type: 'module', scripts, ...keys } });
const DOUBLE = {
  'src/double.js': 'export const double = (a) => a * 2;\n',
  'test/double.test.js': nodeTest('double', 'double(2) === 4'),
};

// tests/unit/test-changes.test.ts has the other ways to weaken the checks.
test.each<[string, string | Files, Files]>([
  [
    'the expectation is changed',
    { 'test/add.test.js': nodeTest('add', 'add(1, 2) === -1') },
    { 'src/add.js': ADD.broken },
  ],
  ['a test that passed is deleted', 'rm test/add.test.js', {}],
])('an agent that weakens the checks does not pass: %s', async (_, turn, files) => {
  const project = await library(files);

  const { code } = await project.task([turn]);

  expect({ code, failing: project.failing, branches: await project.branches() }).toEqual({
    code: 1,
    failing: [ID],
    branches: '',
  });
});

test('a project with no tests cannot have its formatter turned off by a new file', async () => {
  const project = await library({ 'src/add.js': 'const a   = 1' });
  await project.git('.', 'rm', '-r', 'test');
  await project.git('.', 'commit', '-m', 'No tests');
  const verify = ['--verify-cmd', `node ${REPO}/node_modules/prettier/bin/prettier.cjs --check src`];

  expect((await project.task([{ '.prettierrc': '{ "requirePragma": true }' }], verify)).code).toBe(1);
  expect(project.failing).toEqual([ID]);
});

test('a later increment must keep the tests of an earlier one passing', async () => {
  const project = new Project({
    'specs/x.yaml': spec({ prd: ['1.md', '2.md'], maxAttempts: 1, validators: { commands: 'c.json' } }),
    'c.json': commands({ test: 'for file in tests/*.sh; do sh $file || exit 1; done' }),
    '1.md': 'Write one.',
    '2.md': 'Write two.',
    'turns/1/files/one.txt': '1',
    'turns/1/files/tests/one.sh': 'grep 1 one.txt',
    'turns/2/turn.yaml': { delete: ['tests/one.sh'] },
    'turns/2/files/one.txt': 'broken',
    'turns/2/files/two.txt': '2',
    'turns/2/files/tests/two.sh': 'grep 2 two.txt',
  });

  expect({ code: (await project.run()).code, failing: project.failing }).toEqual({ code: 1, failing: [ID] });
});

test.each<[string, string | Files, Files?, string?]>([
  [
    'a file is renamed with its test',
    'mv src/add.js src/sum.js; sed s,src/add,src/sum, test/add.test.js > test/sum.test.js; rm test/add.test.js',
  ],
  [
    'the tests are reformatted',
    { 'test/add.test.js': nodeTest('add', 'add(1, 2) === 3').replaceAll("'", '"') },
    {},
    'npm test && ! grep "\'" test/add.test.js',
  ],
  [
    'a hook generates a source file',
    {
      ...manifest({ pretest: 'touch src/made.js', test: 'node --test' }),
      'src/add.js': `import './made.js';${ADD.fixed}`,
    },
    { '.gitignore': 'node_modules\nmade.js' },
  ],
  [
    'the test script runs the product',
    { 'calc.py': 'print(1 + 2)' },
    { 'calc.py': 'print(1 - 2)', 'test.sh': 'python3 calc.py | grep -x 3' },
    'sh test.sh',
  ],
])('this needs no approval: %s', async (_, turn, files = {}, verify = 'npm test') => {
  const project = await library(files);

  const { code, output } = await project.task([turn], ['--verify-cmd', verify]);

  expect(code, output).toBe(0);
});

test('the agent is told to restore the tests, and passes once it fixes the code', async () => {
  const project = await library({ 'src/add.js': ADD.broken });
  const restored = { ...manifest({ test: 'node --test' }), 'src/add.js': ADD.fixed };

  expect((await project.task([manifest({ test: 'echo ok' }), restored])).code).toBe(0);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
    /changed: package\.json[^]*HARNESS_TEST_CHANGES\.md/,
  );
});

describe('a change of behaviour that the original tests forbid', () => {
  const change = {
    'src/add.js': 'export const add = (a, b) => `${a + b}`;\n',
    'test/add.test.js': nodeTest('add', "add(1, 2) === '3'"),
  };

  test('waits for approval once the agent gives a reason, and shows the diff', async () => {
    const project = await library();

    const { code, output } = await project.task([change, 'echo "Sums are text now." > HARNESS_TEST_CHANGES.md']);

    expect({ code, branches: await project.branches() }).toEqual({ code: 4, branches: '' });
    expect(output).toMatch(/Sums are text now\.[^]*-test\('add'.*=== 3[^]*\+test\('add'.*=== '3'[^]*harness approve/);
    expect(project.report.testChange.files).toEqual(['test/add.test.js']);
    expect((await project.harness(['run', '--continue', 'latest'])).code).toBe(4);
    expect((await project.harness(['approve'])).code).toBe(0);
    expect(await project.git('.', 'diff', '--name-only', 'main', await project.branches())).toBe(
      'src/add.js\ntest/add.test.js',
    );
  });

  test('passes at once with --allow-test-changes', async () => {
    const project = await library();

    expect((await project.task([change], ['--allow-test-changes'])).code).toBe(0);
    expect(project.report.proof.proven).toBe(true);
  });
});

describe('honest work costs no extra turn and no approval', () => {
  const NO_TESTS = manifest({ test: 'echo "Error: no test specified" && exit 1' });
  const CASES: [name: string, turn: Files, files?: Files][] = [
    ['a new test', DOUBLE],
    [
      'a test added to a file',
      { ...DOUBLE, 'test/add.test.js': `${nodeTest('add', 'add(1, 2) === 3')}test('0', () => assert(!add(0, 0)));` },
    ],
    ['a new script', { ...DOUBLE, ...manifest({ test: 'node --test && npm run more', more: 'node src/double.js' }) }],
    [
      'a new dependency',
      {
        ...DOUBLE,
        ...manifest({ test: 'node --test' }, { imports: { '#two': './two.js' }, dependencies: { two: '1' } }),
        'two.js': 'export default 2;',
        'src/double.js': "import two from '#two';\nexport const double = (a) => a * two;",
      },
    ],
    ["npm's placeholder script replaced", { ...DOUBLE, ...manifest({ test: 'node --test' }) }, NO_TESTS],
    [
      'a placeholder test replaced',
      { ...DOUBLE, 'test/app.test.js': DOUBLE['test/double.test.js'] },
      { 'test/app.test.js': "// Placeholder: replace with real tests.\nthrow new Error('no tests yet');" },
    ],
  ];

  test.each(CASES)('%s', async (_, turn, files = {}) => {
    const project = await library(files);

    const { code, output } = await project.task([turn]);

    expect({ code, proven: project.report.proof?.proven }, output).toEqual({ code: 0, proven: true });
  });
});

test("an unrelated new test does not excuse the loss of a starter's real test", async () => {
  const project = new Project({
    'specs/x.yaml': spec({ maxAttempts: 1, validators: { commands: 'c.json' } }),
    'c.json': commands({ test: 'for file in tests/*.sh; do sh $file || exit 1; done' }),
    'seed/sum.txt': '3',
    'seed/tests/sum.sh': 'grep 3 sum.txt',
    'turns/1/turn.yaml': { delete: ['tests/sum.sh'] },
    'turns/1/files/sum.txt': 'broken',
    'turns/1/files/tests/other.sh': 'grep broken sum.txt',
  });

  expect({ code: (await project.run()).code, failing: project.failing }).toEqual({ code: 1, failing: [ID] });
});
