import { expect, test, vi } from 'vitest';
import { freePort } from '../../harness/system/ports.js';
import { COUNTER, judgedProject, scriptedJudge } from '../support/judged-app.js';
import { commands, isAlive, Project, spec } from '../support/project.js';
import { rounds } from '../support/rounds.js';
import { FILLER, webApp } from '../support/web-app.js';

const SERVER = { command: 'node server.cjs' };
const HTML = `response.setHeader('content-type', 'text/html')`;
const note = (file: string, text = "'.'") => `require('fs').appendFileSync(process.env.HOME + '/${file}', ${text})`;
const page = (before: string, html = JSON.stringify(FILLER)) => ({
  handler: `async (request, response) => { ${before}; ${HTML}.end(${html}); }`,
});
/** Answers only once two such requests are under way. */
const MEET = `await new Promise((go) => { if (globalThis.first) { first(); go(); } else globalThis.first = go; })`;
const routes = (...paths: string[]) => paths.map((path) => ({ name: path.slice(1), path }));

function served(smoke: object, server: string, files = {}, keys = {}) {
  const validators = { playwright: 'smoke.yaml', ...('commands.json' in files && { commands: 'commands.json' }) };
  return new Project({
    'specs/x.yaml': spec({ validators, ...keys }),
    'smoke.yaml': { server: SERVER, ...smoke },
    'app/server.cjs': server,
    ...files,
  });
}

test('the routes run beside the commands that the server does not need, and are dropped if one fails', async () => {
  const lines = {
    generate: 'sleep 0.3; touch generated',
    build: 'until [ -e ~/visited ]; do sleep 0.05; done; rm ~/visited; ! cat broken',
  };
  const server = `require('fs').statSync('generated'); ${note('pid', 'String(process.pid)')};${webApp({ '/a': page(note('visited')) })}`;
  const smoke = { server: { ...SERVER, needs: ['generate'] }, routes: routes('/a') };
  const project = served(smoke, server, { 'commands.json': commands(lines) });
  const check = rounds(project);
  const statuses = async () => (await check()).outcomes.map(({ status }) => status).join();

  expect(await statuses()).toBe('pass,pass,pass,pass,pass,pass');

  project.write({ 'app/broken': '', '../home/pid': '' });
  expect(await statuses()).toBe('pass,fail,not-run,not-run,not-run,not-run');
  expect(isAlive(project.read('../home/pid'))).toBe(false);

  project.write({ 'smoke.yaml': { server: { ...SERVER, needs: ['biuld'] } } });
  await expect(check()).rejects.toThrow(/smoke\.yaml:\d.*The server needs "biuld"/);
});

test.each([
  ['a fixed port', async () => [{ url: `http://localhost:${await freePort()}` }, {}]],
  ['a reset', async () => [{}, { reset: 'true' }]],
])('a server with %s waits for every command', async (_, settings) => {
  const [server, keys] = await settings();
  const files = { 'commands.json': commands({ test: 'sleep 1; ! cat ~/started' }) };
  const project = served(
    { server: { ...SERVER, ...server, needs: [] } },
    `${note('started')};${webApp({})}`,
    files,
    keys,
  );

  expect((await rounds(project)()).outcomes.filter(({ status }) => status !== 'pass')).toEqual([]);
});

test('two workers take turns with the server, and a failure keeps its own output and is never taken back', async () => {
  const server = webApp({
    '/slow': page(`await new Promise((go) => setTimeout(go, 500)); globalThis.isSpoilt = true`),
    '/after': page(`console.log('asked for after'); if (globalThis.isSpoilt) response.statusCode = 500`),
    '/writes': `${FILLER}<script>setTimeout(() => fetch('/save', { method: 'POST' }), 700)</script>`,
    '/save': page('globalThis.isSaved = true'),
    '/once': page(`if (globalThis.isSaved) response.statusCode = 500; globalThis.isSaved = false`),
  });
  const project = served({}, server);
  const check = rounds(project);
  const failuresOn = async (...paths: string[]) => {
    project.write({ 'smoke.yaml': { server: SERVER, workers: 2, routes: routes(...paths) } });
    return (await check()).outcomes.filter(({ id, status }) => id.endsWith(':status') && status !== 'pass');
  };

  expect(await failuresOn('/slow', '/after')).toMatchObject([
    {
      id: 'playwright:route:after:status',
      diagnostics: { 'The server printed': expect.stringContaining('asked for after') },
      attachments: expect.arrayContaining([expect.objectContaining({ name: 'trace' })]),
    },
  ]);
  expect(await failuresOn('/writes', '/once')).toMatchObject([
    { id: 'playwright:route:once:status', status: 'fail', diagnostics: { 'On a second visit': 'It passed.' } },
  ]);
});

test('the next visit starts while the last page is still open', async () => {
  const server = webApp({
    '/a': `${FILLER}<script>onpagehide = () => navigator.sendBeacon('/left')</script>`,
    '/left': page(note('order', "'left '")),
    '/b': page(note('order', "'b '")),
  });
  const project = served({ workers: 2, routes: routes('/a', '/b') }, server);
  const check = rounds(project);

  // Both workers must have started.
  await vi.waitFor(async () => {
    project.write({ '../home/order': '' });
    await check();
    expect(project.read('../home/order')).toBe('b left ');
  }, 120_000);
});

test("the runner does not serve one tree the scripts that it has cached of another's", async () => {
  const server = webApp({
    '/a': `${FILLER}<script src="/app.js"></script>`,
    '/app.js': {
      handler: `(_, response) => response.setHeader('cache-control', 'max-age=9999').end(require('fs').readFileSync('app.js'))`,
    },
  });
  const url = `http://localhost:${await freePort()}`;
  const project = served({ server: { ...SERVER, url }, routes: routes('/a') }, server, { 'app/app.js': '' });
  const check = rounds(project);
  const console = async () => (await check()).outcomes.find(({ id }) => id.endsWith(':console'))!.status;

  expect(await console()).toBe('pass');
  project.write({ 'app/app.js': 'throw new Error("new")' });
  expect(await console()).toBe('fail');
});

test("a run retries a route on the same server, and pictures only the reported tree's", { tags: 'slow' }, async () => {
  const broken = page(`${note('visits', "process.pid + ' '")}; response.statusCode = 500`);
  const project = served({ routes: routes('/a', '/b') }, '', {
    'seed/server.cjs': webApp({ '/b': FILLER }),
    'turns/1/files/server.cjs': webApp({ '/a': broken, '/b': FILLER }),
    'turns/1/turn.yaml': { formatVersion: 1 },
    'turns/2/files/server.cjs': webApp({ '/a': FILLER, '/b': FILLER }),
    'turns/2/turn.yaml': { formatVersion: 1 },
  });

  expect((await project.run()).code).toBe(0);

  const [first, second, ...more] = project.read('../home/visits').trim().split(' ');
  expect([second, more]).toEqual([first, []]);
  const pictured = project.validations.map((validation) =>
    validation.playwrightGate.routes.map(({ picture }) => Boolean(picture) && project.exists(picture)),
  );
  expect(pictured).toEqual([
    [false, false],
    [true, true],
  ]);
});

test('recordings that only look are replayed side by side, and still catch a defect', { tags: 'slow' }, async () => {
  const looks = (id: string) => `async ${id}({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: '#count', equals: '0' });
  }`;
  const project = judgedProject(['It starts at 0.', 'It shows 0.'], scriptedJudge(['C1', 'C2'].map(looks).join()));
  expect((await project.validateSemantic()).code).toBe(0);
  const meeting = COUNTER.replace("if (searchParams.has('note'))", `${MEET}; $&`);
  project.write({ 'smoke.yaml': { server: SERVER, workers: 2, independent: true }, 'app/server.cjs': meeting });

  expect((await project.validateSemantic('--frozen')).code).toBe(0);

  project.write({ 'app/server.cjs': meeting.replace('count = 0,', 'count = 1,') });
  await project.validateSemantic('--frozen');
  expect(project.failing).toEqual(['semantic:C1', 'semantic:C2']);
});
