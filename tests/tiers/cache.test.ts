/** @module-tag slow */
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listOnce } from '../../harness/tiers/user-tests/listing-cache.js';
import { scanOnce } from '../../harness/tiers/static/secret-scan.js';
import { Tree } from '../../harness/tiers/tree.js';
import { Project, shellAgent, spec } from '../support/project.js';
import { rounds } from '../support/rounds.js';

function withCommands(commands: object[], files = {}) {
  return new Project({
    'specs/x.yaml': spec({ validators: { commands: 'c.json' } }),
    'c.json': { commands },
    ...files,
  });
}

const skippedOf = ({ commandResults }) => commandResults.filter(({ skipped }) => skipped).map(({ name }) => name);

const PIPELINE = [
  {
    name: 'install',
    command: 'rm -rf node_modules; mkdir -p node_modules/a; cp package.json node_modules/a/index.js',
    inputs: ['package.json'],
  },
  {
    name: 'lint',
    command: '! grep -qRs bad src node_modules .env && test "$FLAG" != bad',
    needs: [],
    inputs: ['src'],
  },
  { name: 'build', command: 'mkdir -p dist; cat src/* > dist/app', needs: [], inputs: ['src/*'], outputs: ['dist'] },
  { name: 'report', command: 'cat dist/app > report', needs: ['build'], inputs: ['dist'] },
  { name: 'serve', command: 'test -f report && ! grep -q bad report dist/app' },
];
const FILES = [
  'src/a',
  'src/b',
  'package.json',
  '.env',
  'node_modules/a/index.js',
  'dist/app',
  'report',
  'linked',
  'x',
];

test('cached and uncached verdicts agree over random edits', async () => {
  const edit = fc.record({
    kind: fc.constantFrom('write', 'write', 'write', 'delete', 'variable', 'nothing'),
    file: fc.constantFrom(...FILES),
    // Of one size, and written with one time, so that neither can tell them apart.
    text: fc.constantFrom('fit', 'fit', 'ok!', 'bad'),
  });
  let [skips, failures] = [0, 0];

  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 8 }), async (edits) => {
      const project = withCommands(PIPELINE);
      const check = rounds(project);
      const env = { FLAG: 'fit' };
      const write = (file: string, text: string) => {
        project.write({ [`app/${file}`]: text });
        fs.utimesSync(project.path('app', file), 1, 1);
      };
      for (const file of ['src/a', 'package.json', 'linked']) write(file, 'fit');
      project.write({ 'app/.gitignore': '.env\ndist\nreport\nsrc/b\n' });
      fs.symlinkSync('../linked', project.path('app/src/link'));
      await check({ env });
      for (const { kind, file, text } of edits) {
        if (kind === 'write') write(file, text);
        if (kind === 'delete') fs.rmSync(project.path('app', file), { force: true });
        if (kind === 'variable') env.FLAG = text;
        fs.rmSync(project.path('copy'), { recursive: true, force: true });
        fs.cpSync(project.path('app'), project.path('copy'), { recursive: true, verbatimSymlinks: true });
        const both = await Promise.all([check({ env }), check({ env, cached: false, folder: 'copy' })]);
        const [cached, uncached] = both.map(({ outcomes }) => outcomes.map(({ id, status }) => `${id} ${status}`));
        expect(cached).toEqual(uncached);
        skips += skippedOf(both[0]).length;
        failures += Number(both[0].outcomes.some(({ status }) => status === 'fail'));
      }
    }),
    { seed: 8, numRuns: 5, endOnFailure: true },
  );

  expect(skips).toBeGreaterThan(30);
  expect(failures).toBeGreaterThan(5);
});

test('each thing that a command depends on makes it run again, and nothing else does', async () => {
  const project = withCommands(PIPELINE, { 'app/src/a': 'fit', 'app/package.json': 'fit' });
  const check = rounds(project);
  const ranAfter = async (files: Record<string, string>, env = {}) => {
    project.write(files);
    const skipped = skippedOf(await check({ env }));
    return PIPELINE.flatMap(({ name }) => (skipped.includes(name) || name === 'serve' ? [] : [name])).join(' ');
  };
  await check();

  expect([
    await ranAfter({ 'app/other': '', 'app/src/a': 'fit', 'app/node_modules/.vite/cache': '' }),
    await ranAfter({ 'app/src/a': 'new' }),
    await ranAfter({ 'app/dist/app': 'edited' }),
    await ranAfter({ 'app/report': 'an output that was not declared' }),
    await ranAfter({ 'app/.env.local': '' }),
    await ranAfter({ 'app/node_modules/a/index.js': 'edited' }),
    await ranAfter({}, { FLAG: 'new' }),
  ]).toEqual([
    '',
    'lint build report',
    'build report',
    'report',
    'lint build report',
    'install lint build report',
    'install lint build report',
  ]);
});

test('a command is not skipped when its inputs cannot be trusted', async () => {
  const project = withCommands(
    [
      { name: 'misspelt', command: 'true', inputs: ['src', 'scr'] },
      { name: 'linked', command: 'true', inputs: ['lib'] },
      { name: 'raced', command: 'cp busy/a ../a; echo other > busy/a; cp ../a busy/a', inputs: ['busy'] },
      { name: 'migrate', command: 'true' },
      { name: 'dependent', command: 'true', needs: ['migrate'], inputs: ['src'] },
      { name: 'plain', command: 'true', inputs: ['src'] },
    ],
    { 'app/src/a': '', 'app/lib/a': '', 'app/busy/a': '', 'outside/a': '' },
  );
  fs.symlinkSync(project.path('outside'), project.path('app/lib/shared'));
  const check = rounds(project);
  await check();
  expect(skippedOf(await check())).toEqual(['plain']);
});

test('commands with needs run side by side; validate skips them next time, but not with --no-cache or in the clean room', async () => {
  const meet = (own: string, other: string) => ({
    name: own,
    command: `echo ${own} >> "$LOG"; until grep -q ${other} "$LOG"; do sleep 0.02; done`,
    needs: [],
    inputs: ['src'],
    timeoutMs: 20_000,
  });
  const project = withCommands([meet('left', 'right'), meet('right', 'left')], { 'app/src/a': '' });
  const executionsAfter = async (...flags: string[]) => {
    const args = ['validate', 'specs/x.yaml', '--workspace', 'app', ...flags];
    expect((await project.harness(args, { LOG: project.path('log') })).code).toBe(0);
    return project.read('log').trim().split('\n').length;
  };

  expect([await executionsAfter(), await executionsAfter('--clean-room'), await executionsAfter('--no-cache')]).toEqual(
    [2, 4, 6],
  );
  expect(fs.readdirSync(project.path('app'))).toEqual(['src']);
});

test('a failed need holds its dependents back, and an unknown one is a mistake', async () => {
  const commands = [
    { name: 'a', command: 'false' },
    { name: 'b', command: 'true', needs: ['a'] },
    { name: 'c', command: 'true', needs: 'b' },
  ];
  const project = withCommands(commands, { 'app/a': '' });
  const check = rounds(project);
  expect((await check()).outcomes.slice(1).map(({ message }) => message)).toEqual([
    'Not run: command:a failed.',
    'Not run: command:b did not run.',
  ]);

  project.write({ 'c.json': { commands: commands.toReversed() } });
  await expect(check()).rejects.toThrow(/c\.json:3: The command "c" needs "b", and no command before it has that name/);
});

test("a second run gets a copy of the first one's preflight, unless that would tie it to the first", async () => {
  const project = new Project();
  const cache = project.path(project.env.HOME!, '.cache/vitest-harness/seeds');
  // The starting tree's checkout has a preflight of its own, which is never cached.
  const countRun = 'case $PWD in */runs/*) echo ran >> "$LOG";; esac';
  const preflightsOf = async (line: string) => {
    project.write({
      log: '',
      'specs/x.yaml': spec({
        seed: {
          path: 'seed',
          preflight: { commands: [`${countRun}; mkdir node_modules; ${line} > node_modules/a`] },
        },
        generator: shellAgent('cp node_modules/a seen; echo damaged > node_modules/a'),
        requiredFiles: ['absent'],
        maxAttempts: 1,
      }),
    });
    expect((await project.run({ LOG: project.path('log'), API_KEY: 'sk-0123456789' })).code).toBe(1);
    return [project.read('log').length / 4, project.artifact('workspace/seen').trim()];
  };

  await preflightsOf('echo $API_KEY');
  await preflightsOf('pwd');
  expect(fs.existsSync(cache)).toBe(false);

  expect(await preflightsOf('echo whole')).toEqual([1, 'whole']);
  expect(await preflightsOf('echo whole')).toEqual([0, 'whole']);
  project.write({ [`${cache}/${fs.readdirSync(cache)[0]}/files/node_modules/a`]: 'forge\n' });
  expect(await preflightsOf('echo whole')).toEqual([1, 'whole']);
});

test('tests are listed again when they or their helpers change, and always if they could read other files', async () => {
  const project = new Project({ 'a.test.ts': "import { titles } from './titles';", 'titles.ts': '' });
  const files = [project.path('a.test.ts')];
  let listings = 0;
  const listingsAfter = async (changes: Record<string, string>, env = {}) => {
    project.write(changes);
    const list = async () => ({ tests: [{ file: files[0], line: 1, title: String(++listings) }], problems: [] });
    return (await listOnce(files, { env: { ...project.env, ...env } } as never, list)).tests[0].title;
  };

  expect([
    await listingsAfter({}),
    await listingsAfter({}),
    await listingsAfter({ 'titles.ts': '// edited' }),
    await listingsAfter({}, { CASES: 'all' }),
    await listingsAfter({ 'titles.ts': "import fs from 'node:fs';" }),
    await listingsAfter({}),
  ]).toEqual(['1', '1', '2', '3', '4', '5']);
});

test('a file that was scanned clean is scanned again once it changes, though its size and time do not', () => {
  const project = new Project();
  const rules = [{ name: 'key', pattern: 'sk-\\d+', allowIn: [] }] as never;
  // Only a file that has lain still for a while is remembered.
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  const hitsAfter = (text: string) => {
    project.write({ 'app/a': text });
    fs.utimesSync(project.path('app/a'), 1, 1);
    return scanOnce(new Tree(project.path('app'), ['a'], ''), rules).length;
  };

  expect(hitsAfter('plain')).toBe(0);
  execSync('sleep 0.05');
  expect(hitsAfter('sk-12')).toBe(1);
});
