import { expect, test } from 'vitest';
import { PageErrors } from '../../harness/browser/observer/errors.js';
import { credentialsOf } from '../../harness/browser/session.js';

test.each([
  ['https://fonts.example.test/a.css', 'foreign'],
  ['http://api/notes', 'consoleErrors'],
  ['http://undefined:8080/notes', 'consoleErrors'],
] as const)('that %s cannot be reached is one of the %s', (url, kind) => {
  const errors = new PageErrors({ ownPorts: ['3000'] });
  const text = 'Failed to load resource: net::ERR_NAME_NOT_RESOLVED';

  errors.onConsole({ type: () => 'error', text: () => text, location: () => ({ url }) } as never);

  expect(errors[kind].size).toBe(1);
});

test('a token in IndexedDB is a credential', () => {
  const accessToken = 'eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln';
  const origins = [{ localStorage: [], indexedDB: [{ stores: [{ records: [{ value: { accessToken } }] }] }] }];

  expect(credentialsOf({ storageState: { cookies: [], origins }, headers: {} } as never)).toEqual([accessToken]);
});
