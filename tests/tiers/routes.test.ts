/** @module-tag slow */
import { expect, test } from 'vitest';
import { Project, specWithoutRetry } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

test('a route that hangs, never answers or is no page fails alone, and the next one is not harmed', async () => {
  const odd = {
    '/loop': `${FILLER}<script>setTimeout(() => { for (;;); }, 20)</script>`,
    '/silent': { handler: '() => {}' },
    '/reset': { handler: '(request) => request.socket.destroy()' },
    '/empty': { handler: '(_, response) => response.writeHead(500).end()' },
    '/download': {
      handler: "(_, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end()",
    },
    '/pushy': `${FILLER}<script>alert(1); onbeforeunload = (event) => event.preventDefault(); open('/good')</script>`,
  };
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      defaults: { timeoutMs: 3000, hydrationTimeoutMs: 2000 },
      routes: Object.keys(odd).flatMap((path) => [
        { name: path.slice(1), path },
        { name: `after-${path.slice(1)}`, path: '/good' },
      ]),
    },
    'app/server.cjs': webApp({ ...odd, '/good': FILLER }),
  });

  expect((await project.validate()).code).toBe(1);

  expect(project.failing.map((id) => project.evidence(id).split('\n')[0])).toEqual([
    "/loop hung or crashed the browser's page.",
    '/silent did not load.',
    '/reset did not load.',
    '/empty answered with status 500.',
    expect.stringMatching(/^\/empty shows 0 characters/),
    '/empty had 1 error in the browser.',
    '/download gives the download "download.txt" empty or cut short.',
  ]);
  const after = Object.entries(project.statuses).filter(([id]) => id.includes(':after-'));
  expect(after.map(([, status]) => status)).toEqual(Array(18).fill('pass'));
});
