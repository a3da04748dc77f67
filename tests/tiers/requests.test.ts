import { expect, test } from 'vitest';
import { whatIsMissing } from '../../harness/tiers/requests/json-subset.js';
import { Project, specWithoutRetry } from '../support/project.js';
import { MAIL, teamApp } from '../support/team-app.js';

const robot = { headers: { authorization: 'Bearer {env.TOKEN}' } };

function apiProject(requests: string, keys: object = {}) {
  return new Project({
    'specs/x.yaml': specWithoutRetry({
      ...MAIL,
      env: { ...MAIL.env, SITE: '{url}' },
      users: { robot },
      validators: { playwright: 'smoke.yaml' },
      ...keys,
    }),
    'smoke.yaml': `server: { command: node server.cjs }\nrequests:\n${requests}`,
    'app/server.cjs': teamApp({
      '/big': { handler: `(_, response) => response.end('{"id":1234567890123456789}')` },
      '/big/1234567890123456789': 'found',
      '/late': {
        handler: "(_, response) => { response.end(); setTimeout(mail, 300, 'late@example.test', 'Approved'); }",
      },
      '/site': {
        handler: '({ headers }, response) => response.end(String(process.env.SITE === `http://${headers.host}`))',
      },
      '/strict': { handler: "(_, response) => response.writeHead(403).end('Invalid CSRF token')" },
      '/form': {
        handler: `({ method, headers }, response) => {
          if (method === 'POST')
            return response.writeHead(headers['x-xsrf-token'] === 'abc=123456789' && headers.cookie ? 200 : 403).end(headers['x-xsrf-token']);
          response.writeHead(200, { 'content-type': 'text/html; charset=iso-8859-1', 'x-next': '/next', 'set-cookie': 'XSRF-TOKEN=abc%3D123456789' });
          response.end(Buffer.from('<input name="title" value="Café &amp; co"><a href="/a?b=1">a</a>', 'latin1'));
        }`,
      },
      '/body': { handler: '(request, response) => request.pipe(response)' },
      '/echo': { handler: '(request, response) => response.end(request.headers.authorization)' },
    }),
  });
}

test('each expectation of a request catches its defect, with no browser', async () => {
  const project = apiProject(`
  - name: create
    as: robot
    method: POST
    path: /notes
    json: { text: Hello, amount: 12, code: '007', done: false, tell: ada@example.test }
    expect:
      status: 201
      headers: { Content-Type: json }
      json: { amount: 12, code: '007', done: false }
      mail: { to: ADA@example.test, contains: hello }
    capture: { id: id }
  - { name: read, as: robot, path: '/notes?id={id}', expect: { json: [{ id: '{id}' }], text: Hello } }
  - { name: guarded, path: /notes, expect: { status: 302, headers: { location: /login } } }
  - { name: redirected, path: /notes }
  - { name: status, as: robot, path: /admin, capture: { lost: id } }
  - { name: header, as: robot, path: /notes, expect: { headers: { x-total: '1' } } }
  - { name: type, as: robot, path: /notes, expect: { json: [{ amount: '12' }] } }
  - { name: empty, as: robot, path: /notes, expect: { json: [] } }
  - { name: html, as: robot, path: /, expect: { json: {} } }
  - { name: text, as: robot, path: /echo, expect: { text: nothing } }
  - { name: capture, as: robot, path: /notes, capture: { other: missing } }
  - { name: big, path: /big, expect: { json: { id: 1234567890123456789 } }, capture: { big: id } }
  - { name: big-path, path: '/big/{big}' }
  - { name: big-body, as: robot, method: POST, path: /body, json: ['{big}', 9007199254740993], expect: { text: '[1234567890123456789,9007199254740993]' } }
  - { name: other-id, path: /big, expect: { json: { id: 1234567890123456788 } } }
  - { name: own-address, path: /site, expect: { text: 'true' } }
  - { name: sends-late, path: /late }
  - { name: old-mail, as: robot, path: /notes, expect: { mail: { to: late@example.test } } }
  - { name: dependent, as: robot, path: '/notes?id={lost}' }`);

  const { output } = await project.validate({ TOKEN: 'short', HARNESS_CHROMIUM: '/nowhere' });

  expect(project.failing).toEqual(
    ['redirected', 'status', 'header', 'type', 'empty', 'html', 'text', 'capture', 'other-id', 'old-mail'].map(
      (name) => `request:${name}`,
    ),
  );
  expect(project.statuses).toMatchObject({
    'request:read': 'pass',
    'request:dependent': 'not-run',
    'service:mail': 'pass',
  });
  expect(project.evidence('request:redirected')).toContain('status 302 (to /login)');
  expect(project.evidence('request:text')).toContain('Bearer [redacted]');
  expect(output).not.toContain('Bearer short');
});

test('a request carries a CSRF token, uploads a file, and captures from any part of a reply', async () => {
  const project = apiProject(`
  - name: page
    path: /form
    capture: { head: { header: X-Next }, jar: { cookie: XSRF-TOKEN }, field: { html: '[name=title]' }, link: { html: a, attribute: href } }
  - { name: captured, method: POST, path: /body, body: '{head} {field} {link}', expect: { text: '/next Café & co /a?b=1' } }
  - { name: stated, method: POST, path: /form, headers: { cookie: 'XSRF-TOKEN={jar}', x-xsrf-token: abc=123456789 } }
  - { name: found, method: POST, path: /form }
  - { name: hidden-by-token, method: POST, path: /form, expect: { status: 403 } }
  - { name: no-token, method: POST, path: /form, csrf: false, expect: { status: 403 } }
  - { name: unknown-token, method: POST, path: /strict, expect: { status: 403 } }
  - { name: upload, method: POST, path: /body, form: { a: b }, files: { doc: prd.md }, expect: { text: ['filename="prd.md"', Build a greeter, 'name="a"'] } }
  - { name: no-element, path: /form, capture: { none: { html: table } } }`);

  const { output } = await project.validate({ TOKEN: 'short' });

  expect(project.failing, output).toEqual(
    ['hidden-by-token', 'unknown-token', 'no-element'].map((name) => `request:${name}`),
  );
  expect(project.evidence('request:hidden-by-token')).toContain('The body: [redacted]');
  expect(project.evidence('request:unknown-token')).toContain('was refused for its CSRF token');
});

test('names that lead nowhere are mistakes of the spec, each with its line', async () => {
  const project = apiProject(
    `  - { name: a, as: robbot, path: /notes }
  - { name: b, path: '/notes/{id}' }`,
    { env: { DB: '{services.db.port}' } },
  );

  const { code, output } = await project.validate();

  expect(code).toBe(2);
  expect(output).toMatch(/smoke\.yaml:3: There is no user "robbot"[^]*Did you mean "robot"/);
  expect(output).toContain('smoke.yaml:4: No earlier request captures "id"');
  expect(output).toContain('{services.db.port} stands for nothing');
  expect(output).toContain('The variable TOKEN is not set');
});

test.each([
  [{ a: { b: 1, c: 2 } }, { a: { b: 1 } }, undefined],
  [[{ a: 1, b: 1 }, { a: 1 }], [{ a: 1 }, { b: 1 }], undefined],
  [[1], [1, 1], 'the JSON has no item of its own for 1'],
  [{}, { a: null }, 'a is missing, not null'],
  [{}, { constructor: {} }, 'constructor is missing, not {}'],
  [[], {}, 'the JSON is [], not {}'],
])('%j against %j', (actual, expected, missing) => {
  expect(whatIsMissing(actual, expected)).toBe(missing);
});
