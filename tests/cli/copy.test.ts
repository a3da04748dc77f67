/** @module-tag slow */
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readCheckout, stateOf } from '../../harness/loop/copy/checkout.js';
import { Copy } from '../../harness/loop/copy/copy.js';
import { updateCopy } from '../../harness/loop/copy/update.js';
import { fileDigest, walk } from '../../harness/system/disk.js';
import { COUNTER, scriptedJudge } from '../support/judged-app.js';
import { commands, Project, shellAgent, type Files } from '../support/project.js';

const IGNORED = 'node_modules\n.venv\n.env*\ndist\ndata/*\n!.gitkeep\n*.db\n.lock\nlocal.json\ntrees';

/** A repository, and a function that brings its copy up to date. */
async function mirrored(files: Files, carryFiles: string[] = []) {
  const project = new Project({ '.gitignore': IGNORED, ...files });
  await project.git('.', 'init', '-q');
  await project.git('.', 'add', '-A');
  await project.git('.', 'commit', '-qm', 'Start');
  const copy = new Copy(path.join(project.scratch, 'copy'));
  const scope = { workspace: project.root, project: project.root, runs: project.path('runs'), carryFiles };
  const read = () => readCheckout(scope, project.env);
  const update = async () => updateCopy(copy, await read(), { ...scope, isFromScratch: false, isServed: false });
  const inCopy = (file = '.') => copy.pathOf(project.path(file));
  const has = (...names: string[]) => names.filter((name) => fs.existsSync(inCopy(name)));
  return { project, update, inCopy, has, state: async () => stateOf(await read()) };
}

test('the copy has what the app needs, and nothing in it leads back to the original', async () => {
  const { project, update, inCopy, has } = await mirrored(
    {
      'packages/core/index.js': 'mine',
      '../shared/row': 'mine',
      '../node_modules/above/index.js': '',
      'dist/app.js': '',
      '.env': '',
      'packages/core/.env.local': '',
      '.env.test': '',
      '.lock': `${process.pid}\n`,
    },
    ['.env.test'],
  );
  project.write({ '.venv/lib/calc.pth': `${project.root}/src\n${project.root}-other\n`, uncommitted: '' });
  fs.symlinkSync('../packages/core', project.path('node_modules/relative'));
  fs.symlinkSync(project.path('packages/core'), project.path('node_modules/absolute'));
  fs.symlinkSync('../shared', project.path('outside'));
  await project.git('.', 'worktree', 'add', '-q', 'trees/other');
  await update();

  const needed = [
    'uncommitted',
    'dist/app.js',
    '.env.test',
    '../node_modules/above',
    'node_modules/vitest/package.json',
  ];
  expect(has(...needed, '.env', 'packages/core/.env.local', '.lock', 'trees/other')).toEqual(needed);
  expect(fs.readFileSync(inCopy('.venv/lib/calc.pth'), 'utf8')).toBe(`${inCopy('src')}\n${project.root}-other\n`);
  for (const file of ['node_modules/relative/index.js', 'node_modules/absolute/index.js', 'outside/row']) {
    fs.appendFileSync(inCopy(file), '!');
    expect(project.read(file)).toBe('mine');
  }
  expect(await project.git(inCopy(), 'status', '--short')).toMatch(/^M packages\/core\/index.js\n[^]*\?\? uncommitted/);
  await project.git(inCopy(), 'commit', '-qam', 'In the copy');
  expect(await project.git(inCopy(), 'log', '--format=%s')).toBe('In the copy\nStart');
  expect(await project.git('.', 'log', '--format=%s')).toBe('Start');
});

test('only changes are brought over, and nothing that earlier checks wrote can pass for new work', async () => {
  const { project, update, inCopy, has } = await mirrored({
    same: '',
    edited: 'old',
    gone: '',
    'lib/a': 'a',
    'dev.db': 'mine',
  });
  await update();
  const { ctimeMs } = fs.statSync(inCopy('same'));
  const written = ['node_modules/added/index.js', 'dist/old.js', 'generated.js', 'edited', 'dev.db'];
  project.write(Object.fromEntries(written.map((file) => [inCopy(file), 'by the checks'])));
  fs.rmSync(inCopy('lib'), { recursive: true });
  fs.symlinkSync(project.path('lib'), inCopy('lib'));

  await update();
  expect(has(...written)).toEqual(['node_modules/added/index.js', 'dist/old.js', 'edited', 'dev.db']);
  expect([inCopy('edited'), inCopy('lib/a'), 'lib/a'].map((file) => project.read(file))).toEqual(['old', 'a', 'a']);

  fs.rmSync(project.path('gone'));
  fs.rmSync(project.path('lib'), { recursive: true });
  project.write({ edited: 'new', lib: 'now a file' });
  await update();
  expect(has('gone', 'dist', 'node_modules/added')).toEqual(['node_modules/added']);
  expect(['edited', 'lib', 'dev.db'].map((file) => project.read(inCopy(file)))).toEqual(['new', 'now a file', 'mine']);
  expect(fs.statSync(inCopy('same')).ctimeMs).toBe(ctimeMs);
});

test("what the developer's server writes is no change, and any other edit is one", async () => {
  const { project, state } = await mirrored({ 'data/.gitkeep': '' });
  const changes = { 'dev.db': false, 'data/rows.json': false, 'dist/a.js': false, 'node_modules/.vite/a': false };
  const edits = { 'new.js': true, 'local.json': true, 'node_modules/a/index.js': true, 'node_modules/.pnpm/a': true };
  for (const [file, isChange] of Object.entries({ ...changes, ...edits })) {
    const before = await state();
    project.write({ [file]: 'written' });
    expect((await state()) !== before, file).toBe(isChange);
  }
});

function recipe(keys: object, files: Files) {
  const project = new Project({
    '.harness/spec.yaml': { schemaVersion: 3, name: 'x', skills: [], maxAttempts: 1, ...keys },
    '.harness/prd.md': 'Count.',
    '.harness/smoke.yaml': { server: { command: 'node server.cjs' }, requests: [{ name: 'home', path: '/' }] },
    '.gitignore': IGNORED,
    'server.cjs': COUNTER,
    'dev.db': 'a week of notes',
    '.env': 'DATABASE=real',
    ...files,
  });
  project.runs = '.harness/runs';
  return project;
}

test("a failure names the user's paths and the .env that was left out, and calls at once do not meet", async () => {
  const project = recipe(
    { validators: { playwright: '.harness/smoke.yaml', commands: '.harness/commands.json' } },
    { '.harness/commands.json': commands({ load: 'mkdir "$HOME/$(pwd | cksum)"; sleep 2; cat "$(pwd)/.env"' }) },
  );
  const results = await Promise.all([1, 2].map(() => project.harness(['validate'])));

  for (const { code, output } of results) {
    expect(code, output).toBe(1);
    expect(output).toMatch(/lacks \.env[^]*carryFiles/);
  }
  expect(project.failing).toEqual(['command:load']);
  expect(project.evidence('command:load')).toContain(`cat: ${project.path('.env')}: No such file`);
  expect(fs.readdirSync(project.env.HOME!).filter((name) => /^\d/.test(name))).toHaveLength(2);
  expect((await project.harness(['validate', '--in-place'])).code).toBe(0);

  expect((await project.harness(['clean'])).stdout).toContain('Removed 2 cached workspaces');
  expect(fs.readdirSync(project.path('../home/.cache/vitest-harness/copies'))).toEqual([]);
});

test("the copy has neither a globally ignored .env, nor the developer's Compose project", async () => {
  const project = recipe(
    { validators: { playwright: '.harness/smoke.yaml', commands: '.harness/commands.json' } },
    {
      '.gitignore': 'dev.db',
      '../home/.config/git/ignore': '.env',
      '.harness/commands.json': commands({ own: 'test ! -e .env && echo $COMPOSE_PROJECT_NAME | grep ^harness-' }),
    },
  );
  await project.git('.', 'init', '-q');

  const { code, output } = await project.harness(['validate']);

  expect(code, output).toBe(0);
});

test(
  "no command changes a file of the user's, but for those that it says it writes",
  { timeout: 300_000 },
  async () => {
    const judge = `async C1({ use, ref }) {
    await use('browser_navigate', { url: '/' });
    await use('remember_number', { name: 'count', target: '#count' });
    await use('browser_click', { target: ref('button "Add"') });
    await use('verify_number_change', { name: 'count', target: '#count', by: 1 });
  }`;
    const project = recipe(
      {
        generator: shellAgent('echo done > work.txt'),
        reset: 'rm -f dev.db data/rows',
        contract: '.harness/contract.json',
        semantic: { recordings: '.harness/recordings' },
        validator: { provider: 'command', command: process.execPath, args: ['{root}/judge.mjs', '{promptFile}'] },
        validators: { playwright: '.harness/smoke.yaml', commands: '.harness/commands.json' },
      },
      {
        '.harness/contract.json': { assertions: [{ id: 'C1', statement: 'Add adds one.', howToVerify: 'Press it.' }] },
        '.harness/commands.json': commands({ build: 'mkdir -p dist node_modules; date | tee dist/a > node_modules/a' }),
        'judge.mjs': scriptedJudge(judge),
        'server.cjs': `require('node:fs').appendFileSync('dev.db', 'a row');${COUNTER}`,
        'vitest.config.js':
          "import { harness } from 'vitest-harness';\nexport default { plugins: [harness({ specs: '.harness' })] };",
        'data/rows': 'mine',
        'dist/a': 'mine',
      },
    );
    await project.git('.', 'init', '-q');
    await project.git('.', 'add', '-A');
    await project.git('.', 'commit', '-qm', 'Start');
    const NOT_THE_USERS = /^(\.git|\.harness\/runs|node_modules\/\.vite.*)$/;
    const digests = () =>
      walk(project.root, (file) => (NOT_THE_USERS.test(file) ? 'skip' : 'enter'))
        .filter((file) => fs.lstatSync(project.path(file)).isFile())
        .map((file) => `${file} ${fileDigest(project.path(file))}`);
    async function changedBy(command: () => ReturnType<Project['harness']>, codes = [0]) {
      const before = digests();
      const { code, output } = await command();
      expect(codes, output).toContain(code);
      const after = digests();
      const differing = [...before, ...after].filter((line) => !before.includes(line) || !after.includes(line));
      return [...new Set(differing.map((line) => path.dirname(line.split(' ')[0])))];
    }
    const harness = (line: string) => () => project.harness(line.split(' '));

    expect(await changedBy(harness('validate-semantic'))).toEqual([expect.stringMatching(/^\.harness\/recordings/)]);
    // The rest is quicker with no browser.
    const { contract: _contract, validator: _validator, ...unjudged } = parse(project.read('.harness/spec.yaml'));
    project.write({ '.harness/spec.yaml': unjudged });
    expect(await changedBy(harness('hook install --agent claude'))).toEqual(['.claude']);
    const quiet = [
      'validate --clean-room',
      'hook --agent claude',
      'run',
      'status',
      'report --no-open',
      'promote latest ../out',
    ];
    for (const line of [...quiet, 'clean --keep 0 --yes']) expect(await changedBy(harness(line)), line).toEqual([]);
    for (const line of ['doctor', 'review --workspace . --max-damage 1'])
      expect(await changedBy(harness(line), [0, 1]), line).toEqual([]);
    expect(await changedBy(() => project.vitest(['run', '.harness/spec.yaml'], { HARNESS_WORKSPACE: '.' }))).toEqual(
      [],
    );
    expect(await changedBy(harness('validate --in-place'))).toEqual(expect.arrayContaining(['.', 'dist']));
  },
);
