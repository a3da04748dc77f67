import { expect, test } from 'vitest';
import { onlyAddsChecks } from '../../harness/job/changed-checks.js';

const BEFORE = 'server: { command: a }\nroutes: [{ path: /a }]\n';

test.each([
  ['adds a route', 'server: { command: a }\nroutes: [{ path: /b }, { path: /a }]', true],
  ['adds a first request', `${BEFORE}requests: [{ path: /b }]`, true],
  ['saves it another way', `\uFEFF# why\r\n${BEFORE.replaceAll('\n', '\r\n')}`, true],
  ['adds an empty entry', 'server: { command: a }\nroutes:\n  - { path: /a }\n  -\n', true],
  ['removes a route', 'server: { command: a }\nroutes: []', false],
  ['removes the list', 'server: { command: a }', false],
  ['adds an excuse to a route', 'server: { command: a }\nroutes: [{ path: /a, ignoreErrors: [.] }]', false],
  ['repeats a route with an excuse', BEFORE.replace('}]', '}, { path: /a, ignoreErrors: [.] }]'), false],
  ['expects a linked page to fail', BEFORE.replace('}]', '}, { path: /b, status: 500 }]'), false],
  ['adds a request that is refused', `${BEFORE}requests: [{ path: /b, status: 403 }]`, true],
  ['adds a setting', `${BEFORE}allowTestChanges: true`, false],
  ['changes a setting', BEFORE.replace('command: a', 'command: b'), false],
  ['empties it', '', false],
])('an edit of a smoke file that %s', (_, after, isHarmless) => {
  expect(onlyAddsChecks('smoke.yaml', BEFORE, after)).toBe(isHarmless);
});
