/** @module-tag slow */
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { networkInterfaces } from 'node:os';
import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { answers, freePort } from '../../harness/system/ports.js';
import { commands, Project, REPO, shellAgent, specWithoutRetry, type Files } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

const server = { command: 'node server.cjs', url: 'http://localhost:{port}' };

function app(smoke: object, files: Files, keys: object = {}) {
  return new Project({
    'specs/x.yaml': specWithoutRetry({ validators: { playwright: 'smoke.yaml' }, ...keys }),
    'smoke.yaml': { server, ...smoke },
    ...files,
  });
}

function routes(names: string[], assertions: Record<string, object> = {}) {
  return names.map((name) => ({ name, path: `/${name}`, assertions: assertions[name] }));
}

/** The text of all the compressed entries of a zip file. */
function unzipped(file: string) {
  const zip = fs.readFileSync(file);
  const starts = [...zip.toString('latin1').matchAll(new RegExp(`PK${String.fromCharCode(3, 4)}`, 'g'))].map(
    ({ index }) => index,
  );
  return starts
    .filter((start) => zip.readUInt16LE(start + 8) === 8)
    .map((start) =>
      inflateRawSync(zip.subarray(start + 30 + zip.readUInt16LE(start + 26) + zip.readUInt16LE(start + 28))),
    )
    .join('\n');
}

async function stranger(port = 0) {
  const other = http
    .createServer((_, response) => response.setHeader('content-type', 'text/html').end(FILLER))
    .listen(port, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  return (other.address() as { port: number }).port;
}

test('each check of a route catches its defect, and no other', async () => {
  const pages = {
    '/status': {
      handler: `(_, response) => response.writeHead(500, { 'content-type': 'text/html' }).end('${FILLER}')`,
    },
    '/wiped': `${FILLER}<script>setTimeout(() => document.body.replaceChildren(), 400)</script>`,
    '/logged': `${FILLER}<script>console.error('logged')</script>`,
    '/rejected': `${FILLER}<script>fetch('/slow').then(() => fetch('/slow?again')).then(() => { throw new Error('after the request') })</script>`,
    '/timer': `${FILLER}<script>setInterval(() => setTimeout(() => { throw new Error('after the timers') }, 600), 600)</script>`,
    '/content': `${FILLER}<p hidden id="ghost">Ghost</p><div style="opacity: 0"><p id="faded">Faded</p></div><div id="host"></div>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = '<pre>Application error</pre>'</script>`,
    '/away': {
      handler: `(_, response) => response.writeHead(302, { location: 'http://127.0.0.1:${await stranger()}/' }).end()`,
    },
    '/good': `<div id="root"></div><script>
      fetch('/slow').then(() => { root.innerHTML = '${FILLER}<p id="late" style="text-transform: uppercase">Late   text</p>' });
      new EventSource('/events'); setInterval(() => fetch('/poll'), 50);</script>`,
    '/slow': { handler: '(_, response) => setTimeout(() => response.end(), 600)' },
    '/poll': '',
    '/events': {
      handler: "(_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\\n\\n')",
    },
  };
  const project = app(
    {
      defaults: { timeoutMs: 6000 },
      routes: routes(['status', 'wiped', 'logged', 'rejected', 'timer', 'content', 'away', 'good'], {
        content: { visibleText: ['Ghost', 'Faded', 'quite enough'], selectors: ['#ghost', '#faded', 'h1'] },
        good: { visibleText: ['Late text'], selectors: ['#late'] },
      }),
      forbidden: { visibleText: ['Application error', 'Ghost'] },
    },
    { 'app/server.cjs': webApp(pages) },
  );

  expect((await project.validate()).code).toBe(1);

  expect(project.failing.map((id) => id.replace('playwright:route:', ''))).toEqual([
    'status:status',
    'status:console',
    'wiped:render',
    'logged:console',
    'rejected:console',
    'timer:console',
    'content:text:Ghost',
    'content:text:Faded',
    'content:selector:#ghost',
    'content:selector:#faded',
    'content:forbidden:Application error',
    'away:status',
  ]);
  expect(project.statuses).toMatchObject({
    'playwright:route:good:console': 'pass',
    'playwright:route:away:render': 'not-run',
  });
  expect(project.evidence('playwright:route:rejected:console')).toMatch(/Uncaught Error: after the request\n +at http/);
  const { attachments } = project.report.checks.find(({ id }) => id === 'playwright:route:timer:console');
  expect(attachments.filter(({ path }) => fs.statSync(path).size > 0).map(({ name }) => name)).toEqual([
    'console',
    'screenshot',
    'trace',
  ]);
  expect(project.report.validation.playwrightGate.routes[0]).toMatchObject({
    name: 'status',
    statusCode: 500,
    rendered: true,
  });
});

test('a route starts with nothing that an earlier one left', async () => {
  const inspect = `<script type="module">
    const found = Object.entries({
      cookie: document.cookie, local: localStorage.length, session: sessionStorage.length, name: window.name,
      history: history.length > 2, database: (await indexedDB.databases()).length, cache: (await caches.keys()).length,
      worker: (await navigator.serviceWorker.getRegistrations()).length, response: (await (await fetch('/who')).text()) !== location.pathname,
    }).filter(([, value]) => value);
    if (found.length > 0) throw new Error('left over: ' + found);
    localStorage.a = sessionStorage.a = window.name = 'a';
    history.pushState({}, '');
    indexedDB.open('a');
    await caches.open('a');
    if (location.search === '?cookie') document.cookie = 'a=1';
    if (location.search === '?worker') await navigator.serviceWorker.register('/worker.js');
    addEventListener('pagehide', () => (localStorage.late = sessionStorage.late = 1));
    document.body.innerHTML = '${FILLER}';
  </script>`;
  const paths = ['/a', '/b?cookie', '/c?worker', '/d'];
  const project = app(
    {
      defaults: { timeoutMs: 5000, hydrationTimeoutMs: 5000 },
      routes: paths.map((path) => ({ name: path[1], path })),
    },
    {
      'app/server.cjs': webApp({
        ...Object.fromEntries(paths.map((path) => [path.slice(0, 2), `<body>${inspect}`])),
        '/who': {
          handler: `(request, response) => response.setHeader('cache-control', 'max-age=600').end(new URL(request.headers.referer).pathname)`,
        },
        '/worker.js': { handler: "(_, response) => response.setHeader('content-type', 'text/javascript').end()" },
      }),
    },
  );

  const { code, stdout } = await project.validate();

  expect(code, stdout).toBe(0);
});

test("a failing route's trace has nothing of a hidden route before it", async () => {
  const project = app(
    { routes: [{ name: 'secret', path: '/secret-page', hidden: true }, ...routes(['thrown'])] },
    { 'app/server.cjs': webApp({ '/secret-page': FILLER, '/thrown': `${FILLER}<script>null.x</script>` }) },
  );

  await project.validate();

  const { attachments } = project.report.checks.find(({ id }) => id === 'playwright:route:thrown:console');
  const trace = unzipped(attachments.find(({ name }) => name === 'trace').path);
  expect(trace).toContain('/thrown');
  expect(trace).not.toContain('secret-page');
});

test('one line each adds an accessibility and a phone check to every route, whose failures go to the agent', async () => {
  const page = (body: string, meta = '<meta name="viewport" content="width=device-width">') =>
    `<!doctype html><html lang="en"><title>Page</title>${meta}<body>${FILLER}${body}`;
  const wide = '<div id="wide" style="width: 600px">Wide</div>';
  const pages = {
    '/good': page(`<div style="overflow-x: auto" tabindex="0">${wide}</div>
      <style>@keyframes in { from { opacity: 0.05 } } p { animation: in 60s }</style><p>Fading in</p>`),
    '/unlabelled': page('<input id="amount"><script>window.axe = { run: async () => ({ violations: [] }) }</script>'),
    '/wide': page(wide),
    '/clipped': page(`<style>html, body { overflow-x: hidden }</style>${wide}`),
    '/shrunk': page('', ''),
    '/blank': page('<script>if (innerWidth < 500) { document.body.replaceChildren(); null.x }</script>'),
    '/exempt': page(`<input>${wide}`),
  };
  const project = app(
    {
      accessibility: true,
      phone: true,
      routes: [
        ...routes(['good', 'unlabelled']),
        ...routes(['wide', 'clipped', 'shrunk', 'blank']).map((route) => ({ ...route, accessibility: false })),
        { name: 'exempt', path: '/exempt', accessibility: false, phone: false },
      ],
    },
    { 'seed/server.cjs': webApp(pages) },
    { maxAttempts: 1 },
  );

  await project.run();

  expect(project.failing.map((id) => id.replace('playwright:route:', ''))).toEqual([
    'unlabelled:accessibility',
    'wide:phone',
    'clipped:phone',
    'shrunk:phone',
    'blank:phone',
  ]);
  expect(project.statuses).toMatchObject({
    'playwright:route:good:accessibility': 'pass',
    'playwright:route:good:phone': 'pass',
  });
  const events = project.artifact('events.jsonl').trim().split('\n');
  const prompt = events.map((line) => JSON.parse(line).repairPrompt).find(Boolean);
  expect(prompt).toMatch(/FAIL playwright:route:unlabelled:accessibility[^]*label: Form elements[^]*#amount/);
  expect(prompt).toMatch(/\/wide is 608 px wide[^]*div#wide ends at 608 px[^]*evidence\/\w+-screenshot\.png/);
});

test("the user's Playwright tests become tests of the suite, with their screenshots attached", async () => {
  const project = app(
    { defaults: { failOnConsoleError: false }, routes: routes(['logged', 'thrown']) },
    {
      'app/server.cjs': webApp({
        '/logged': `${FILLER}<script>console.error('noise')</script>`,
        '/thrown': `${FILLER}<script>null.x</script>`,
      }),
      'checks/a (1).spec.ts': `
        import { expect, test } from '@playwright/test';
        test.describe('page', () => {
          test('has a heading', async ({ page }) => { await page.goto('/logged'); await expect(page.locator('h1')).toBeVisible(); });
          test('is short', async ({ page }) => { await page.goto('/logged'); expect(await page.innerText('h1')).toBe('Hi'); });
        });`,
      'checks/unnamed.spec.ts': "throw new Error('the spec does not name this file');",
    },
    { tests: { playwright: ['checks/a (1).spec.ts'] } },
  );

  const { code, cases, stdout } = await project.junit(['specs/x'], { HARNESS_WORKSPACE: 'app' });

  expect(code).toBe(1);
  expect(cases).toMatchObject({
    'playwright:route:logged:console': { state: 'passed' },
    'playwright:route:thrown:console': { state: 'failed' },
    'playwright:test:checks/a (1).spec.ts:page > has a heading': { state: 'passed' },
    'playwright:test:checks/a (1).spec.ts:page > is short': {
      state: 'failed',
      failure: expect.stringMatching(/Expected: "Hi"[^]*screenshot: /),
    },
  });
  expect(stdout).toMatch(/<property name="warning" value="[^"]*noise/);
  // A trace has cookies in it, so it stays in the run directory.
  expect(fs.readdirSync(project.path('runs/.attachments')).map((name) => path.extname(name))).toEqual(['.png', '.png']);
});

test('a server that dies fails at once with its output, and a failed command holds the browser back', async () => {
  const project = app(
    { server: { ...server, timeoutMs: 3_600_000 }, routes: routes(['home']) },
    { 'app/server.cjs': "throw new Error('no database')", 'c.json': commands({ build: 'test -e built' }) },
    { validators: { playwright: 'smoke.yaml', commands: 'c.json' } },
  );

  await project.validate();
  expect(project.evidence('playwright:server')).toBe('Not run: command:build failed.');

  project.write({ 'app/built': '' });
  await project.validate();
  expect(project.failing).toEqual(['playwright:server']);
  expect(project.evidence('playwright:server')).toMatch(/exited with code 1 before it listened[^]*Error: no database/);
  expect(project.statuses['playwright:route:home:render']).toBe('not-run');
});

test('a server that dies under the checks fails, and its output is kept from the agent if a route is hidden', async () => {
  const pages = {
    '/home': `${FILLER}<script>fetch('/crash').catch(() => {})</script>`,
    '/crash': { handler: "() => { throw new Error('crashed') }" },
  };
  const project = app({ routes: [{ name: 'home', path: '/home', hidden: true }] }, { 'app/server.cjs': webApp(pages) });

  await project.validate();

  expect(project.evidence('playwright:server')).toMatch(/while the app was being checked[^]*Error: crashed/);
  const { detailsForAgent, attachments } = project.report.checks[0];
  expect(detailsForAgent + attachments.map(({ path }) => project.read(path))).not.toContain('crashed');
});

test('another process on a fixed port aborts the run before the agent starts', async () => {
  const project = app(
    { server: { command: 'sleep 300', url: `http://localhost:${await stranger()}` } },
    {},
    { generator: shellAgent('true') },
  );

  const { code, stdout } = await project.run();

  expect({ code, hasWorkspace: project.exists(project.runDirectory, 'workspace') }).toEqual({
    code: 3,
    hasWorkspace: false,
  });
  expect(stdout).toContain('is held by a process that the harness did not start');
});

test('a process that takes the port, so that the app moves to another, is not taken for the app', async () => {
  const port = await freePort();
  const project = app(
    { server: { command: 'node moves.cjs', url: `http://localhost:${port}`, timeoutMs: 10_000 } },
    { 'app/moves.cjs': "require('http').createServer().listen(0, () => require('fs').writeFileSync('started', ''))" },
  );
  const watcher = fs.watch(project.path('app'));
  onTestFinished(() => watcher.close());

  const [{ code }] = await Promise.all([
    project.validate({ HARNESS_IN_PLACE: '1' }),
    once(watcher, 'change').then(() => stranger(port)),
  ]);

  expect(code).toBe(3);
});

test('a server on another port says so', async () => {
  const project = app(
    { server: { command: `PORT=${await freePort()} node server.cjs`, timeoutMs: 3000 } },
    { 'app/server.cjs': webApp({}) },
  );
  await project.validate();
  expect(project.evidence('playwright:server')).toMatch(/did not answer at .* It listens on port \d+/);
});

const hasIpv6 = Object.values(networkInterfaces()).some((addresses) =>
  addresses?.some(({ address }) => address === '::1'),
);

test('a server in a detached child, on ::1 where there is one, is found and then ended', async () => {
  const port = await freePort();
  const project = app(
    { server: { command: 'node start.cjs', url: `http://localhost:${port}` }, routes: routes(['home']) },
    {
      'app/start.cjs': "require('child_process').spawn('node', ['server.cjs'], { detached: true, stdio: 'inherit' });",
      'app/server.cjs': webApp({ '/home': FILLER }, hasIpv6 ? '::1' : '127.0.0.1'),
    },
  );

  expect((await project.validate()).code).toBe(0);
  expect(await answers('localhost', port)).toBe(false);
});

test('an invalid selector is a mistake in the spec, found before the agent starts', async () => {
  const project = app(
    { routes: routes(['home'], { home: { selectors: ['div[[x'] } }) },
    {},
    { generator: shellAgent('true') },
  );

  const { code, stdout } = await project.run();

  expect({ code, attempts: project.report.attempts }).toEqual({ code: 2, attempts: 0 });
  expect(stdout).toContain('The selector "div[[x" is not valid');
});

test('a cold Vite that optimises a late dependency and reloads costs no failure', async () => {
  const dependency = (name: string) => ({
    [`app/node_modules/${name}/package.json`]: { name, version: '1.0.0' },
    [`app/node_modules/${name}/index.js`]:
      name === 'early'
        ? "exports.text = 'A page with quite enough text';"
        : "exports.text = require('early').text + ', loaded late';",
  });
  const project = app(
    {
      server: { command: `node ${REPO}/node_modules/vite/bin/vite.js --port {port}` },
      routes: routes(['lazy', 'plain'], { lazy: { visibleText: ['loaded late'] } }),
    },
    {
      ...dependency('early'),
      ...dependency('late'),
      'app/package.json': { type: 'module' },
      'app/index.html': '<script type="module" src="/main.js"></script><body></body>',
      'app/main.js':
        "import { text } from 'early';\ndocument.body.textContent = text;\nif (location.pathname === '/lazy') import(/* @vite-ignore */ `${location.pathname}.js`);",
      'app/lazy.js': "import { text } from 'late';\ndocument.body.textContent = text;",
    },
  );

  const { code } = await project.validate();

  expect(project.artifact('logs/checks/server.log')).toContain('reloading');
  expect({ code, failing: project.failing }).toEqual({ code: 0, failing: [] });
});
