import { expect, test } from 'vitest';
import { exampleProject } from '../support/example.js';

test('the transfer example goes from red to green in three attempts', { tags: 'slow' }, async () => {
  const project = exampleProject();

  const { code, cases, stderr } = await project.junit(['specs/transfer']);

  expect(code, stderr).toBe(0);
  expect(new Set(Object.values(cases).map(({ state }) => state))).toEqual(new Set(['passed']));
  expect(project.report.history.map(({ failing }) => failing)).toEqual([
    ['command:typecheck'],
    [
      'playwright:route:history:render',
      'playwright:route:history:console',
      'playwright:route:history:text:Transfer history',
      'playwright:test:validators/transfer/transfers.spec.ts:a retried transfer returns the first result and debits once',
    ],
    [],
  ]);
  expect(project.report.semanticValidation.assertions.map(({ recording }) => recording.state)).toEqual(
    Array(6).fill('kept'),
  );
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/src\/order\.ts\(\d+,\d+\): error TS2322/);
  expect(project.artifact('prompts/repair-attempt-3.txt')).toMatch(
    /Uncaught TypeError[^]*at summarise[^]*screenshot: .*\.png[^]*Received: 5000/,
  );
});
