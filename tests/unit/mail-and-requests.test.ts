import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { loneRefusals } from '../../harness/authoring/review/refusals.js';
import { unknownPlaceholders } from '../../harness/spec/lint/unknown-placeholders.js';
import { contentOf } from '../../harness/tiers/services/mail-content.js';

const part = (type: string, body: string) => `Content-Type: ${type}\n\n${body}\n`;
const multipart = (kind: string, ...parts: string[]) =>
  part(`multipart/${kind}; boundary=b`, `${parts.map((each) => `--b\n${each}`).join('')}--b--`);
const html = (body: string) => part('text/html', body);

test.each([
  [multipart('mixed', html('<p>It was <b>approved</b>'), part('application/pdf', 'x')), 'It was approved', []],
  [multipart('alternative', part('text/plain', 'See HTML'), html('Code 12')), 'See HTML Code 12', []],
  [html('<title>No</title><style>p{}</style><h1>Sum</h1><table><tr><td>a<td>12</table>'), 'Sum a 12', []],
  [
    html('Open <a href="http:&#x2F;&#x2F;app/?a&#x3D;1&amp;b=2">this</a> now'),
    'Open this now',
    ['http://app/?a=1&b=2'],
  ],
  [
    html('<link href="http://fonts/"><!-- <a href="http://old/"> -->See http://app/x.'),
    'See http://app/x.',
    ['http://app/x'],
  ],
  [part('text/plain', 'Go to <http://app/a?b=1>.'), 'Go to <http://app/a?b=1>.', ['http://app/a?b=1']],
])('a mail is read as it is shown: %j', async (source, text, links) => {
  const mail = contentOf(await simpleParser(source, { skipHtmlToText: true }));

  expect([mail.text.replace(/\s+/g, ' '), mail.links]).toEqual([text, links]);
});

const source = { file: 'x.yaml', line: 1 };
const request = (line: string, keys = {}) => {
  const [method, path, status] = line.split(' ');
  return { name: line, method, path, source, expect: { status: status && Number(status) }, ...keys };
};

test.each([
  [['POST /purge 403'], 1],
  [['POST /purge 403', 'POST /purge'], 0],
  [['POST /purge 403', 'GET /purge', 'POST /other', 'POST /purge 401'], 2],
  [['GET /notes/999 404', 'GET /notes/{id}?full=1 200'], 0],
  [['GET /page 401'], 0],
])('a refusal needs a like request that succeeds: %j', (lines, findings) => {
  const smoke = { requests: lines.map((line) => request(line)), routes: [{ path: '/page' }] };

  expect(loneRefusals({ smoke } as never)).toHaveLength(findings);
});

const sending = (keys: object) => ({
  smoke: { requests: [request('GET /', { capture: { id: 'id' } }), request('POST /', keys)] },
});

test.each([
  [{ env: { A: '{url}/{port}/{root}/{env.B}', C: '${HOME} {{name}} a{3}' }, smoke: {} }, []],
  [{ env: { A: 'http://{host}' }, smoke: {} }, ['host']],
  [{ env: { A: '{port}' } }, ['port']],
  [{ reset: { command: "curl {ulr} | awk '{print}'" } }, ['ulr']],
  [
    { users: { ada: { source, login: { fill: { A: 'a{b}c', B: '{ENV.B}', C: '{password}' } } } } },
    ['ENV.B', 'password'],
  ],
  [sending({ json: { a: '{id}', b: '{idd}', c: 'Hi {name}', query: '{me}' } }), ['idd']],
  [sending({ headers: { authorization: 'Bearer {token}' } }), ['token']],
])('a placeholder that stands for nothing is a mistake: %j', (keys, unknown) => {
  const problems = unknownPlaceholders({ file: 'x.yaml', lines: {}, ...keys } as never);

  expect(problems.map(({ message }) => message)).toEqual(unknown.map((name) => `{${name}} stands for nothing.`));
});
