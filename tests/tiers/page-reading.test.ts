/** @module-tag slow */
import { expect, test } from 'vitest';
import { isLoginPath, isRedirectTo, isSamePage } from '../../harness/tiers/routes/redirects.js';
import { Project, specWithoutRetry } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

type Page = Parameters<typeof webApp>[0][string];

/** Each case is a page, the keys of its route, and the checks that must fail. */
async function check(
  cases: Record<string, [Page, object, string[]]>,
  others = {},
  smoke = {},
  server = (code: string) => code,
) {
  const entries = Object.entries(cases);
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      defaults: { timeoutMs: 6000, hydrationTimeoutMs: 6000 },
      artifacts: { traces: false, screenshots: false },
      routes: entries.map(([name, [, keys]]) => ({ name, path: `/${name}`, ...keys })),
      forbidden: { visibleText: ['Broken'] },
      ...smoke,
    },
    'app/server.cjs': server(
      webApp({ ...Object.fromEntries(entries.map(([name, [page]]) => [`/${name}`, page])), ...others }),
    ),
  });
  await project.validate();
  expect(project.failing).toEqual(
    entries.flatMap(([name, [, , ids]]) => ids.map((id) => `playwright:route:${name}:${id}`)),
  );
  return project;
}

const to = (location: string, status = 302) => ({
  handler: `(_, response) => response.writeHead(${status}, { location: ${location} }).end()`,
});
const sends = (headers: object, body: string, status = 200) => ({
  handler: `(_, response) => response.writeHead(${status}, ${JSON.stringify(headers)}).end(${JSON.stringify(body)})`,
});
const shows = (...visibleText: string[]) => ({ assertions: { visibleText } });
const csv = sends(
  { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=a.csv' },
  'id,total\n1,12',
);

test('a route is graded on its own page, or says where it ends', async () => {
  const project = await check(
    {
      guarded: [to("'/login?next=1'"), {}, ['status']],
      scripted: [`${FILLER}<script>setTimeout(() => location.replace('/entrar'), 200)</script>`, {}, ['status']],
      hash: [`${FILLER}<script>location.hash = '/sign-in'</script>`, {}, ['status']],
      spa: [FILLER, { path: '/spa#/login' }, []],
      stated: [to("'/login?next=1'"), { redirectsTo: '/login', status: 302 }, []],
      unguarded: [FILLER, { redirectsTo: '/login' }, ['status']],
      hr: [FILLER, { redirectsTo: '/' }, ['status']],
      refused: [to("'/signin'"), { status: 404 }, ['status']],
      first: [to("'/welcome'"), {}, ['status']],
      second: [to("'/welcome'"), {}, ['status']],
      moved: [to("'/new'", 301), {}, []],
      language: [to("'/en/language'"), {}, []],
      alias: [to("'http://127.0.0.1:' + process.env.PORT + '/aliased'"), {}, []],
      gone: [sends({}, '', 410), { status: 410 }, []],
      export: [csv, { download: true, ...shows('1,12', '2,30') }, ['text:2,30']],
      unstated: [csv, {}, []],
      untyped: [sends({ 'content-type': 'application/octet-stream' }, FILLER), {}, ['status']],
      page: [FILLER, { download: true }, ['status']],
    },
    {
      ...Object.fromEntries(['/login', '/welcome', '/new', '/en/language', '/aliased'].map((path) => [path, FILLER])),
      '/entrar': `${FILLER}<input type="password">`,
    },
  );

  expect(project.evidence('playwright:route:guarded:status')).toMatch(
    /\/guarded → \/login\?next=1[^]*"as: USER"[^]*"redirectsTo: \/login"[^]*Do not remove a guard/,
  );
  expect(project.statuses['playwright:route:first:render']).toBe('not-run');
  const warnings = Object.fromEntries(project.report.checks.map(({ id, warning }) => [id, warning]));
  expect(warnings['playwright:route:moved:status']).toBe('It redirects: /moved → /new');
  expect(warnings['playwright:route:unstated:status']).toContain('download');
});

const component = (mode: string, shadow: string, light = '') =>
  `${FILLER}<x-a>${light}</x-a><script>document.querySelector('x-a').attachShadow({ mode: '${mode}' }).innerHTML = ${JSON.stringify(shadow)}</script>`;
const frame = (host: string, path: string) => ({
  handler: `(_, response) => response.setHeader('content-type', 'text/html').end('${FILLER}<iframe src="http://' + ${host} + '${path}"></iframe>')`,
});
const later = (source: string) =>
  `${FILLER}<script>${source}.onmessage = ({ data }) => JSON.parse(data).orders.map(String)</script>`;
const SOCKET = `.on('upgrade', (request, socket) => {
  const accept = require('crypto').hash('sha1', request.headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11', 'base64');
  socket.on('error', () => {}).write('HTTP/1.1 101 OK\\r\\nUpgrade: websocket\\r\\nConnection: Upgrade\\r\\nSec-WebSocket-Accept: ' + accept + '\\r\\n\\r\\n');
  setTimeout(() => socket.write(Buffer.from([0x81, 2, 123, 125])), 1500);
});
const other = require('http').createServer((request, response) => pages[request.url](request, response)).listen(0, '127.0.0.1');`;

test('a page is read as a person sees it, however it is composed and whenever its data arrives', async () => {
  const forbidden = ['forbidden:Broken'];
  const project = await check(
    {
      slots: [
        component(
          'open',
          'Hi <b><slot name="who"></slot></b>!<slot name="no">, you</slot>',
          '<i slot="who">Ada</i>Broken',
        ),
        shows('Hi Ada!, you'),
        [],
      ],
      closed: [component('closed', 'Broken'), {}, forbidden],
      hidden: [
        `${FILLER}<details><summary>More</summary>Broken</details><p hidden>Broken</p><p style="opacity: 0">Broken</p>
          <p style="visibility: hidden">Broken <b style="visibility: visible">Shown</b></p><iframe hidden srcdoc="Broken"></iframe>
          <iframe width="0" height="0" srcdoc="Broken"></iframe><input placeholder="Broken">
          <input type="password" value="Broken"><svg><title>Broken</title><defs><text>Broken</text></defs></svg><p hidden="until-found">Broken</p>`,
        shows('More', 'Shown'),
        [],
      ],
      added: [
        `<style>i::before { content: '$' } i::after { content: ' net' } p::first-letter { color: red }</style>${FILLER}<p>Total <i>12</i> due</p><input value="Typed">
          <table><tr><td>One<td>Two</table><div style="margin-top: 9000px; content-visibility: auto"><h2>Far below</h2></div>`,
        shows('Total $12 net due', 'Total 12 due', 'Typed', 'One Two', 'Far below'),
        [],
      ],
      framed: [`${FILLER}<iframe srcdoc="Broken"></iframe>`, {}, forbidden],
      socket: [later("new WebSocket('ws://' + location.host)"), {}, ['console']],
      events: [later("new EventSource('/stream')"), {}, ['console']],
      widget: [frame("'127.0.0.1:' + other.address().port", '/throws'), shows('A map'), []],
      own: [frame("'127.0.0.1:' + process.env.PORT", '/throws'), {}, ['console']],
      ignored: [
        `${FILLER}<img src="/analytics.gif"><script>throw new Error('noisy')</script>`,
        { ignoreErrors: ['noisy'] },
        [],
      ],
      noisy: [`${FILLER}<script>throw new Error('noisy')</script>`, {}, ['console']],
    },
    {
      '/throws': "<p>A map</p><script>throw new Error('a bug')</script>",
      '/stream': {
        handler: `(_, response) => { response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\\n\\n'); setTimeout(() => response.write('data: {}\\n\\n'), 1500); }`,
      },
    },
    { ignoreErrors: ['analytics\\.gif'] },
    (code) => code.replace(/;$/, SOCKET),
  );

  expect(project.statuses['playwright:route:widget:console']).toBe('advisory');
});

test('addresses are compared as pages', () => {
  expect(
    ['/a/', '/a?x=1', '/en/a', '/a.html', '/a/index.html', '/a#top'].filter((path) => !isSamePage('/a', path)),
  ).toEqual([]);
  expect(['/', '/ab', '/a/b', '/a#/login'].filter((path) => isSamePage('/a', path))).toEqual([]);
  expect(['/me', '/my-team', '/pt-BR', '/zh-Hans'].map((path) => isSamePage('/', path))).toEqual([
    false,
    false,
    true,
    true,
  ]);
  const ends = ['/a?x=1&y=2', '/en/a?y=2', '/a?y=1'].map((final) => isRedirectTo(['/b', final], '/a?y=2'));
  expect(ends).toEqual([true, true, false]);
  const stays = [['/hr', '/hr/'], ['/'], ['/', '/en']].map((chain) => isRedirectTo(chain, '/'));
  expect(stays).toEqual([false, false, true]);
  expect(
    ['/users/sign_in', '/de/Login/', '/blog', '/authors', '/tor'].map((path) => isLoginPath(path, ['/tor'])),
  ).toEqual([true, true, false, false, true]);
});

test('a text that is missing is waited for only while something could bring it', async () => {
  const late = (script: string) =>
    `${FILLER}<script>const show = () => document.body.append('Late'); ${script}</script>`;
  const never = 3_600_000;
  await check(
    {
      timer: [late('setTimeout(show, 2600)'), shows('Late'), []],
      poll: [late('let n = 0; setInterval(() => ++n === 2 && show(), 1300)'), shows('Late'), []],
      refresh: [
        late(`location.search ? show() : document.write('<meta http-equiv="refresh" content="2; url=?done">')`),
        shows('Late'),
        [],
      ],
      missing: [late(`setTimeout(show, ${2 * never})`), shows('Late'), ['text:Late']],
      blank: ['<p></p>', {}, ['render']],
    },
    {},
    // The test would not end if these were waited out.
    { defaults: { timeoutMs: never, hydrationTimeoutMs: never } },
  );
});
