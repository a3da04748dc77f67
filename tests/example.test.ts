import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Project, REPO } from './support/project.js';

test('the transfer example goes from red to green in three attempts', { timeout: 480_000 }, async () => {
  const project = new Project();
  for (const folder of ['specs', 'validators', 'contracts', 'examples'].filter((name) =>
    fs.existsSync(path.join(REPO, name)),
  )) {
    fs.cpSync(path.join(REPO, folder), project.path(folder), { recursive: true });
  }
  // Its install needs this machine's npm settings and cache. Its agent is a replay, which runs no program.
  const npmSettings = Object.entries(process.env).filter(([name]) =>
    /^(HOME|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|npm_config_registry)$/i.test(name),
  );

  const { code, cases, stderr } = await project.junit(['specs/transfer'], Object.fromEntries(npmSettings));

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
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/src\/order\.ts\(\d+,\d+\): error TS2322/);
  expect(project.artifact('prompts/repair-attempt-3.txt')).toMatch(
    /Uncaught TypeError[^]*at summarise[^]*screenshot: .*\.png[^]*Received: 5000/,
  );
});
