/** @module-tag slow */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { secretsInLine } from '../../harness/system/secret-variables.js';
import { Project, spec } from '../support/project.js';
import { formLogin, teamApp } from '../support/team-app.js';

const KEY = 'madeUpKey4815162342';

test.each([
  [`API_KEY=${KEY} agent`, [KEY]],
  [`cd app && env MODE='a b' MY_TOKEN="${KEY}" agent`, [KEY]],
  [`export API_KEY='${KEY}'; agent`, [KEY]],
  [`agent --verbose --api-key ${KEY}`, [KEY]],
  [`agent --token="${KEY}"`, [KEY]],
  [`curl -H 'X-Api-Key: ${KEY}' -H "Authorization: Bearer ${KEY}x"`, [KEY, `${KEY}x`]],
  ['API_KEY="$(cat key)" agent --api-key $KEY --key-file a/b.pem --max-tokens 100000000', []],
  [`echo API_KEY=${KEY} > .env.example`, []],
])('the secrets in the line %s', (line, secrets) => {
  expect([...new Set(secretsInLine(line))]).toEqual(secrets);
});

test('no login and no typed key is in what a run shares, and no other host gets a header', async () => {
  const seen: string[] = [];
  const other = createServer(({ url, headers }, response) => {
    seen.push(`${url} ${headers.authorization} ${headers['x-key']}`);
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const elsewhere = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
  const project = new Project({
    'specs/x.yaml': spec({
      maxAttempts: 1,
      users: {
        ada: formLogin('ada', '{env.ACCEPTED}'),
        robot: { headers: { authorization: 'Bearer undefined', 'x-key': 'own' } },
      },
      validators: { playwright: 'smoke.yaml' },
      tests: { playwright: [{ file: 'robot.spec.js', as: 'robot' }] },
    }),
    'smoke.yaml': { server: { command: 'node server.cjs' }, routes: [{ name: 'echo', path: '/echo', as: 'ada' }] },
    'seed/server.cjs': teamApp({
      '/echo': { handler: `({ headers }, response) => response.writeHead(500).end('Bad ' + headers.cookie)` },
      '/away': { handler: `(_, response) => response.writeHead(302, { location: '${elsewhere}/redirected' }).end()` },
    }),
    'robot.spec.js': `import { expect, test } from '@playwright/test';
      test('the robot', async ({ page, request }) => {
        await page.goto('/');
        await expect(page.locator('h1')).toContainText('robot');
        await page.evaluate(() => fetch('${elsewhere}/fetched', { mode: 'no-cors' }).then(() => {}));
        for (const client of [request, page.request]) {
          expect(await (await client.get('/')).text()).toContain('robot');
          await client.get('/away');
          await client.get('${elsewhere}/asked');
        }
      });`,
  });
  const [password, summary] = ['madeUpPassw0rd2718', project.path('summary.md')];
  const line = `API_KEY=${KEY} touch work`;
  const env = { ACCEPTED: password, GITHUB_STEP_SUMMARY: summary };
  const { output } = await project.harness(['run', 'specs/x.yaml', '--run-cmd', line], env);
  await project.harness(['report', '--bundle', 'run.zip']);

  expect(project.statuses['playwright:test:robot.spec.js:the robot'], output).toBe('pass');
  const paths = ['/fetched', '/redirected', '/asked', '/redirected', '/asked'];
  expect(seen).toEqual(paths.map((path) => `${path} undefined undefined`));
  const files = ['report.html', 'handoff.md', 'reports/report.json', 'events.jsonl'];
  const shared = [output, project.read(summary), ...files.map((file) => project.artifact(file))].join('\n');
  expect(shared).toContain('Bad sid=[redacted]');
  expect(shared).not.toMatch(new RegExp(`${KEY}|${password}|sid=s\\d|data:application/zip|data:image/png`));
  expect(project.artifact('report.html')).toContain('trace.zip</code>');
  expect(project.read('run.zip')).not.toMatch(/trace\.zip|screenshot\.png/);
});
