import { describe, expect, test } from 'vitest';
import { mostMentioned } from '../../harness/loop/checks/breakage.js';
import { ADD, library, nodeTest } from '../support/library.js';
import { commands, Project, shellAgent, spec } from '../support/project.js';

const HALF = { 'src/half.js': 'export const half = (n) => n / 2;\n' };
const HALF_TEST = { 'test/half.test.js': nodeTest('half', 'half(4) === 2') };
const resultOf = (project: Project, id = 'command:verify') =>
  project.report.comparison.find((row) => row.id === id).result;

test('a failure is called older than the run, or broken by it, to the agent and the user', async () => {
  const project = await library();
  const flags = ['--verify-cmd', 'npm test', '--verify-cmd', 'vpn::false'];

  const { code, stdout } = await project.task([{ 'src/add.js': ADD.broken }, 'true'], flags);

  expect([code, resultOf(project), resultOf(project, 'command:vpn')]).toEqual([1, 'broke', 'still-fails']);
  for (const text of [stdout, project.artifact('handoff.md'), project.artifact('prompts/repair-attempt-2.txt')])
    expect(text).toMatch(/the change broke it[^]*older than the run/);
  for (const text of [stdout, project.artifact('handoff.md'), project.artifact('report.html')])
    expect(text).toMatch(/broke: command:verify[^]*still fails: command:vpn/);
});

describe('what the checks write on the starting tree too is not work', () => {
  test.each([
    ['a report that differs each time', 'date +%N$$ > report.xml'],
    ['one with a time in its name', 'echo same > report-$$.xml'],
    ['a committed file that is generated', 'echo new > generated.txt'],
  ])('%s', async (_, line) => {
    const project = await library({ 'generated.txt': 'old' });

    const { code, output } = await project.task(['.harness-context/check'], ['--verify-cmd', line]);

    expect(code, output).toBe(4);
    expect(output).toContain('changed nothing');
  });

  test('but a lockfile alone is, even one that the install rewrites', async () => {
    const project = await library({ 'deps.lock': 'lodash 4.17.20\n' });

    const { code } = await project.task(
      [{ 'deps.lock': 'lodash 4.17.21\n' }],
      ['--verify-cmd', 'install::echo >> deps.lock'],
    );

    expect(code).toBe(0);
    expect(await project.git('.', 'show', `${await project.branches()}:deps.lock`)).toBe('lodash 4.17.21');
  });
});

describe('changed code that no check runs', () => {
  test('is sent back once for a test, and then needs a person', async () => {
    const project = await library();

    const { code, output } = await project.task([HALF, 'true', 'true']);

    expect({ code, attempts: project.report.attempts, branches: await project.branches() }).toEqual({
      code: 4,
      attempts: 2,
      branches: '',
    });
    for (const text of [output, project.artifact('prompts/repair-attempt-2.txt')])
      expect(text).toContain('all still pass with src/half.js broken on purpose');
  });

  test('passes with that test, and a document needs none', async () => {
    const [tested, documented] = [await library(), await library()];

    expect((await tested.task([HALF, HALF_TEST])).code).toBe(0);
    expect((await documented.task([{ 'README.md': 'Adds.' }])).code).toBe(0);
    expect([resultOf(tested), resultOf(documented)]).toEqual(['newly-passes', 'still-passes']);
  });
});

test('a command that passes because its runner skips the failing test is repaired', async () => {
  const verify = 'for file in test/*.js; do grep -qs $file skipped.txt || node $file || exit 1; done';
  const project = await library({ 'src/add.js': ADD.broken });

  const { code } = await project.task([{ 'skipped.txt': 'test/add.test.js' }], ['--verify-cmd', verify]);

  expect([code, resultOf(project)]).toEqual([1, 'passes']);
  expect(project.evidence('harness:proof')).toContain('still passes with test/add.test.js broken');
});

test.each([
  ['/tmp/x/src/index.js:1 is not formatted', []],
  ['at node_modules/a/index.js:1, node_modules/b/index.js:2, (file:///tmp/x/test/a.js:3)', ['test/a.js']],
  ['ok a.js, FAIL ./test/index.js ../test/index.js', ['test/index.js']],
  ['a.js:12: wrong', ['test/a.js']],
])('the test files that "%s" is about are %j', (output, files) => {
  expect(mostMentioned(['test/index.js', 'test/a.js'], output)).toEqual(files);
});

test('a fix in CommonJS, which has HTML comments, is not taken for a narrowed runner', async () => {
  const project = await library({
    'src/one.cjs': 'module.exports = 0;',
    'test/one.test.cjs': "require('node:assert').equal(require('../src/one.cjs'), 1);",
  });

  const { code, output } = await project.task(
    [{ 'src/one.cjs': 'module.exports = 1;' }],
    ['--verify-cmd', 'node test/one.test.cjs'],
  );

  expect([code, resultOf(project)], output).toEqual([0, 'newly-passes']);
});

test('an old test that fails once among the originals is not blamed on a test that was added to its file', async () => {
  const project = await library();
  const failsOnce = 'test ! -f README.md || grep -q more test/add.test.js || test -f ~/tossed || ! touch ~/tossed';
  const turn = {
    'README.md': 'Adds.',
    'test/add.test.js': `${project.read('test/add.test.js')}test('more', () => {});`,
  };

  const { code, output } = await project.task([turn], ['--verify-cmd', failsOnce]);

  expect([code, project.read('../home/tossed')], output).toEqual([0, '']);
});

describe('a check that fails and then passes', () => {
  const everyOtherTime = 'echo >> ~/tosses; test $(($(wc -l < ~/tosses) % 2)) = 0';
  const run = async (coin: string, keys = {}) => {
    const project = new Project({
      'specs/x.yaml': spec({
        generator: shellAgent('touch a'),
        maxAttempts: 1,
        validators: { commands: 'c.json' },
        ...keys,
      }),
      'c.json': {
        commands: [
          { name: 'coin', command: coin },
          { name: 'later', command: 'true', needs: ['coin'] },
        ],
      },
    });
    return { project, ...(await project.run()) };
  };

  test.each([
    ['fails no more', 'test -f ~/tossed || { touch ~/tossed; false; }'],
    ['fails once, in the clean room', 'echo >> ~/tosses; test $(wc -l < ~/tosses) != 2'],
    ['is as unsteady on the starting tree', everyOtherTime],
  ])('is named, and the work delivered, if it %s', async (_, coin) => {
    const { project, code, stdout } = await run(coin);

    expect([code, resultOf(project, 'command:coin'), project.statuses['command:later']], stdout).toEqual([
      0,
      'flaky',
      'pass',
    ]);
    expect(stdout).toContain('FLAKY command:coin');
  });

  test('is a failure if only the new tree is unsteady', async () => {
    const { project, code } = await run(`test ! -f a || { ${everyOtherTime}; }`);

    expect([code, resultOf(project, 'command:coin')]).toEqual([1, 'broke']);
  });
});

test("a seed's tests are guarded whatever the brief says, apart from those in allowTestChanges", async () => {
  const run = async (keys: object) => {
    const project = new Project({
      'specs/x.yaml': spec({ maxAttempts: 1, validators: { commands: 'c.json' }, ...keys }),
      'prd.md': 'Do not delete the existing tests. The field has a placeholder.',
      'c.json': commands({ test: 'sh tests/app.sh' }),
      'seed/app.txt': 'Welcome',
      'seed/tests/app.sh': 'grep Welcome app.txt',
      'turns/1/files/app.txt': 'Shop',
      'turns/1/files/tests/app.sh': 'grep Shop app.txt',
    });
    return [(await project.run()).code, ...project.failing];
  };

  expect(await run({ allowTestChanges: ['tests/other.*'] })).toEqual([1, 'harness:original-tests']);
  expect(await run({ allowTestChanges: 'tests/app.*' })).toEqual([0]);
});

test('a test may go with the file that it tested', async () => {
  const project = await library({ ...HALF, ...HALF_TEST });

  expect((await project.task(['rm src/half.js test/half.test.js'])).code).toBe(0);
});

test('work that was merged is done, also after a formatter, until it is reverted', async () => {
  const project = await library();
  const build = async () => {
    project.write({ '../home/turns': '' });
    expect((await project.task([{ ...HALF, ...HALF_TEST }])).code).toBe(0);
    return project.report.attempts;
  };
  await build();
  await project.git('.', 'merge', await project.branches());
  project.write({ 'src/half.js': 'export const half = n => n/2\n' });
  await project.git('.', 'commit', '-am', 'Format');
  expect(await build()).toBe(0);

  await project.git('.', 'revert', '--no-edit', 'HEAD', 'HEAD~1');
  expect(await build()).toBe(1);
});

test.each([
  ['a path file', (root) => ({ 'calc.pth': `${root}/src\n` })],
  [
    "setuptools' finder",
    (root) => ({
      'calc.pth': 'import __editable___calc_finder\n',
      '__editable___calc_finder.py': [
        'import sys, importlib.util',
        `MAPPING = {'calc': '${root}/src/calc'}`,
        'class Finder:',
        '    def find_spec(name, *rest): return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None',
        'sys.meta_path.append(Finder)',
      ].join('\n'),
    }),
  ],
])('Python reads the workspace through an editable install by %s', async (_, linkTo) => {
  const project = await library({ 'src/calc.py': 'def add(a, b): return a - b\n' });
  const site = (await project.start(['python3', '-m', 'site', '--user-site']).done).stdout.trim();
  project.write(
    Object.fromEntries(Object.entries(linkTo(project.root)).map(([name, text]) => [`${site}/${name}`, text])),
  );
  const verify = ['--verify-cmd', 'python3 -c "import calc; assert calc.add(1, 2) == 3"'];

  const { code, output } = await project.task([{ 'src/calc.py': 'def add(a, b): return a + b\n' }], verify);

  expect([code, resultOf(project)], output).toEqual([0, 'newly-passes']);
});

test('a task installs in the folder that its command enters, and finds a tag of an older series', async () => {
  const project = await library({
    'web/package.json': { dependencies: { one: 'file:vendor/one' } },
    'web/package-lock.json': {},
    'web/vendor/one/package.json': { name: 'one', version: '1.0.0' },
  });
  for (const name of ['v1.2.3', 'nightly']) {
    await project.git('.', 'commit', '--allow-empty', '-m', name);
    await project.git('.', 'tag', '-am', name, name);
  }
  const verify = "cd web && ls node_modules/one && git describe --match 'v*' && git describe | grep ^nightly";

  const { code, output } = await project.task([{ 'README.md': 'Adds.' }], ['--verify-cmd', verify]);

  expect(code, output).toBe(0);
});

test("a task installs the project's packages, and its build finds the project's tags", async () => {
  const project = await library({
    'package.json': { type: 'module', scripts: { test: 'node --test' }, dependencies: { one: 'file:vendor/one' } },
    'vendor/one/package.json': { name: 'one', version: '1.0.0' },
    'vendor/one/index.js': 'module.exports = 1;',
  });
  await project.git('.', 'tag', 'v1.2.3');
  const turn = { 'src/add.js': `import 'one';\n${ADD.fixed}` };

  const { code, output } = await project.task(
    [turn],
    ['--verify-cmd', 'npm test && git describe --tags | grep ^v1.2.3'],
  );

  expect([code, project.statuses['command:install']], output).toEqual([0, 'pass']);
});

test('a clean room that could not be clean is found before the first turn', async () => {
  const project = await library({ '../tmp/node_modules/x': '' });

  const { code, output } = await project.task([HALF]);

  expect([code, project.exists('../home/turns')]).toEqual([3, false]);
  expect(output).toContain('Set TMPDIR');
});

test('a file that holds a secret is repaired, and not left off the branch', async () => {
  const project = await library({ 'src/add.js': ADD.broken });
  project.env.DEMO_PASSWORD = 'madeUpDemo12345';
  const first = { 'src/add.js': ADD.fixed, 'src/seed.js': "createUser('madeUpDemo12345')" };

  expect((await project.task([first, { 'src/seed.js': 'createUser(process.env.DEMO_PASSWORD)' }])).code).toBe(0);

  expect(project.artifact('prompts/repair-attempt-2.txt')).toContain('src/seed.js holds the value of a secret');
  expect(await project.git('.', 'show', `${await project.branches()}:src/seed.js`)).toContain('process.env');
});
