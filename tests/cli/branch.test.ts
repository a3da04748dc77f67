/** @module-tag slow */
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../harness/system/ports.js';
import { ADD, library, nodeTest } from '../support/library.js';
import { commands, Project, REPO, spec } from '../support/project.js';

/** It ignores PORT, so its address has to be found. */
const SERVER = `require('http').createServer((q, s) => {
  if (q.url === '/logout') require('fs').writeFileSync(process.env.HOME + '/logged-out', '');
  require('fs').readFile('pages' + (q.url === '/' ? '/home' : q.url) + '.html', (e, page) =>
    s.writeHead(e && q.url !== '/favicon.ico' ? 404 : 200, { 'content-type': 'text/html' }).end(page));
}).listen(0);`;
const HOME = '<h1>Shop</h1><a href=/orders>Orders</a> <a href=/legacy>Old</a> <a href=/logout>Leave</a>';
const resultsOf = (project: Project) =>
  Object.fromEntries(project.report.comparison.map(({ id, result }) => [id.replace('playwright:route:', ''), result]));

test('with no spec, a branch is held to the pages and tests of its base', async () => {
  const project = await library({
    'package.json': {
      type: 'module',
      scripts: { test: 'node --test', dev: 'node server.cjs', build: 'touch ~/shipped # deploy' },
    },
    'server.cjs': SERVER,
    'pages/home.html': HOME,
    'pages/orders.html': '<h1>Orders</h1>',
    'pages/legacy.html': '<h1>Old shop</h1><script>oldWidget()</script>',
  });
  project.write({
    'pages/home.html': `${HOME} <a href=/reports>Reports</a> <a href=/typo>Help</a>`,
    'migrations/002_reports.sql': 'create table reports ();\n',
    'pages/reports.html': '<h1>Reports</h1>',
    'pages/orders.html': '<h1>Your orders</h1><script>totl()</script>',
  });
  const status = await project.git('.', 'status', '--porcelain');

  const { code, stdout } = await project.harness(['validate', '--base', 'main']);

  expect(code, stdout).toBe(1);
  expect(resultsOf(project)).toMatchObject({
    'command:test': 'still-passes',
    '/orders:console': 'broke',
    '/legacy:console': 'still-fails',
    '/reports:status': 'newly-passes',
    '/typo:status': 'new-failure',
  });
  expect(project.statuses['playwright:route:/legacy:console']).toBe('advisory');
  expect(stdout).toMatch(/totl[^]*Not checked:[^]*"build".*may deploy/);
  expect([project.exists('../home/logged-out'), project.exists('../home/shipped')]).toEqual([false, false]);
  expect(await project.git('.', 'status', '--porcelain')).toBe(status);

  expect(project.artifact('pull-request.md')).toMatch(
    /\*\*Failed[^]*4 files, \+4 −2[^]*Migrations: migrations[^]*broke:.*orders:console[^]*totl[^]*newly passes[^]*reports:status[^]*not checked[^]*may deploy/,
  );
  expect(project.artifact('report.html')).toMatch(
    /data:image[^>]*The page: Before[^]*data:image[^>]*The page: After[^]*<\/header>[^]*Total diff[^]*\+create table[^]*<h2>Checks/,
  );
});

test('a test that already fails does not block a branch, and hides no new failure', async () => {
  const project = await library({ 'test/old.test.js': nodeTest('add', 'false').replace("test('add'", "test('old'") });
  await project.git('.', 'switch', '-c', 'honest');
  project.write({ 'src/add.js': 'export const add = (a, b) => b + a;\n' });
  await project.git('.', 'commit', '-am', 'Swap the terms');
  project.write({ 'src/add.js': ADD.broken });

  const honest = await project.harness(['validate', '--base', 'main', '--ref', 'honest']);
  expect([honest.code, resultsOf(project)['command:test']], honest.output).toEqual([0, 'still-fails']);
  expect(project.artifact('pull-request.md')).toContain('Swap the terms');

  expect((await project.harness(['validate', '--base', 'main'])).code).toBe(1);
  expect(project.evidence('command:test')).toContain('fails in more ways');
});

test('a branch cannot pass by removing its test script, and a base must exist', async () => {
  const project = await library();
  project.write({ 'package.json': { type: 'module' }, 'src/add.js': ADD.broken });

  expect((await project.harness(['validate', '--base', 'main'])).code).toBe(1);
  expect(await project.harness(['validate', '--base', 'trunk'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"trunk"'),
  });
});

test('a branch cannot pass by weakening its recipe, or by bringing a first one', async () => {
  const recipe = (line: string) => ({
    '.harness/spec.yaml': {
      schemaVersion: 3,
      skills: [],
      validators: { commands: '.harness/validators/commands.json' },
    },
    '.harness/validators/commands.json': commands({ test: line }),
  });
  for (const [base, file] of [
    [recipe('node --test'), '.harness/validators/commands.json'],
    [{}, '.harness/spec.yaml'],
  ] as const) {
    const project = await library(base);
    project.write({ ...recipe('node src/add.js'), 'src/add.js': ADD.broken });
    await project.git('.', 'add', '.');

    const { code, output } = await project.harness(['validate', '--base', 'main']);
    expect([code, project.failing], output).toEqual([1, ['harness:original-tests']]);
    expect(project.evidence('harness:original-tests')).toContain(file);
    if (file.endsWith('.json'))
      expect((await project.harness(['validate', '--base', 'main', '--allow-test-changes'])).code).toBe(0);
  }
});

test('the changed lines that neither a test, the server nor a page ran are listed, and do not block', async () => {
  const halfRun = (name: string) => `function ${name}(a) {\n  if (a) {\n    return 1;\n  }\n  return 2;\n}\n`;
  const project = await library({
    'package.json': {
      type: 'module',
      scripts: { test: `node ${REPO}/node_modules/vitest/vitest.mjs run --globals`, dev: 'node server.cjs' },
    },
    'vitest.config.js': 'export default {};',
    'test/add.test.js': "import { add } from '../src/add.js';\ntest('add', () => expect(add(1, 2)).toBe(3));",
    'server.cjs': SERVER,
    'pages/home.html': '<h1>Shop</h1><script src=/cart.js></script>',
    'pages/cart.js.html': '',
  });
  project.write({
    'src/add.js': "export { add } from './sum';",
    'src/sum.ts': `type N = number;\nexport const add = (a: N, b: N) => a + b - two(0) + 2;\n${halfRun('two')}`,
    'src/unused.ts': 'export const a = 1;\n',
    'server.cjs': `${halfRun('served')}${SERVER.replace("+ '.html'", "+ (served(1) && q.url.includes('.') ? '' : '.html')")}`,
    'pages/cart.js': `${halfRun('total')}total(0);\nonclick = () =>\n  total(1);\n`,
    'job.py': 'print(1)\n',
  });

  const { code, output } = await project.harness(['validate', '--base', 'main']);

  expect(code, output).toBe(0);
  expect(project.report.coverage).toEqual({
    notRun: [
      { file: 'pages/cart.js', lines: [3, 9] },
      { file: 'server.cjs', lines: [5] },
      { file: 'src/sum.ts', lines: [5] },
      { file: 'src/unused.ts', lines: [1] },
    ],
    unknown: ['job.py'],
    untraced: [],
  });
  expect(output).toMatch(/Not checked:[^]*pages\/cart.js:3, 9[^]*unknown whether.*job.py/);
});

test('a server that the branch adds must start', async () => {
  const project = await library();
  project.write({ 'package.json': { type: 'module', scripts: { test: 'node --test', dev: 'false' } } });

  expect([(await project.harness(['validate', '--base', 'main'])).code, project.failing]).toEqual([
    1,
    ['playwright:server'],
  ]);
});

test('a task with no --verify-cmd gets the checks of its project', async () => {
  const project = await library({ 'src/add.js': ADD.broken });

  const { code } = await project.harness(['run', '--task', 'Add', '--run-cmd', `echo '${ADD.fixed}' > src/add.js`]);

  expect([code, resultsOf(project)['command:test']]).toEqual([0, 'newly-passes']);
});

test('init writes the checks that pass today as a recipe, and no toy', async () => {
  const project = await library({
    'package.json': { type: 'module', scripts: { test: 'node --test', lint: 'false' } },
  });

  expect((await project.harness(['init'])).code).toBe(0);

  expect(await project.git('.', 'status', '--porcelain', '-uall')).toBe(
    '?? .harness/spec.yaml\n?? .harness/validators/commands.json',
  );
  expect(project.read('.harness/spec.yaml')).toContain('fails today: npm run lint');
  project.write({ 'src/add.js': ADD.broken });
  expect([(await project.harness(['validate'])).code, project.failing]).toEqual([1, ['command:test']]);
});

test("a server that is already up is not reset, and a command's port may be held by another process", async () => {
  const port = await freePort();
  const server = http.createServer((request, reply) => {
    project.write({ '../home/asked': '' });
    setTimeout(() => reply.writeHead(request.url === '/gone' ? 404 : 200).end(), 500);
  });
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${port}`;
  const project = new Project({
    'specs/x.yaml': spec({ validators: { playwright: 'smoke.yaml' }, reset: 'touch ~/reset' }),
    'smoke.yaml': {
      // As `docker compose up -d` does, it ends after its port has opened.
      server: { command: 'touch ~/up; until [ -e ~/asked ]; do sleep 0.1; done', url },
      requests: [
        { name: 'home', path: '/' },
        { name: 'gone', path: '/gone' },
      ],
    },
    'app/a': '',
  });

  // This process stands in for Docker's daemon.
  const started = project.validate();
  await expect.poll(() => project.exists('../home/up'), { timeout: 120_000 }).toBe(true);
  server.listen(port, '127.0.0.1');
  expect([(await started).code, project.failing]).toEqual([1, ['request:gone']]);

  await project.start(['rm', '../home/reset']).done;
  const { code, stdout } = await project.harness(['validate', 'specs/x.yaml', '--workspace', 'app', '--url', url]);
  expect([code, project.failing, project.exists('../home/reset')]).toEqual([1, ['request:gone'], false]);
  expect(stdout).toContain('say nothing of any commit');
});

test('a page whose id changes with each reset is no failure, unless it does not load', async () => {
  const server = (status: number) => `require('http').createServer((q, s) => {
    const page = '/notes/' + require('fs').readFileSync('id.log', 'utf8').trim();
    s.writeHead(q.url === page ? ${status} : q.url.startsWith('/notes') ? 404 : 200, { 'content-type': 'text/html' });
    s.end('<h1>All the notes of this shop</h1><a href=' + page + '>A note</a>');
  }).listen(process.env.PORT, '127.0.0.1');`;
  const project = await library({
    '.gitignore': 'node_modules\nid.log',
    '.harness/spec.yaml': { reset: 'node -p "Date.now()" > id.log', validators: { playwright: '.harness/smoke.yaml' } },
    '.harness/smoke.yaml': { server: { command: 'echo 1 > id.log; node server.cjs' } },
    'server.cjs': server(200),
  });

  project.write({ 'README.md': 'Notes.' });
  const honest = await project.harness(['validate', '--base', 'main']);
  expect([honest.code, honest.output]).toEqual([0, expect.stringContaining('/notes/* was only seen to load')]);

  project.write({ 'server.cjs': server(500) });
  expect((await project.harness(['validate', '--base', 'main'])).code).toBe(1);
  expect(project.failing).toContainEqual(expect.stringMatching(/notes.*status/));
});

test('a build that has always failed does not hide the pages of a server that is up', async () => {
  const server = http.createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(HOME));
  onTestFinished(() => void server.close());
  const port = await freePort();
  server.listen(port, '127.0.0.1');
  const project = await library({
    'package.json': { scripts: { build: 'node gone.js', start: 'node dist/server.js' } },
  });
  project.write({ 'README.md': 'A shop.' });

  const { code, output } = await project.harness(['validate', '--base', 'main', '--url', `http://127.0.0.1:${port}`]);

  expect(code, output).toBe(0);
  expect(project.statuses).toMatchObject({ 'command:build': 'advisory', 'playwright:route:/orders:status': 'pass' });
});
