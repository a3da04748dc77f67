/** @module-tag slow */
import { generate } from 'selfsigned';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/system/ports.js';
import { Project, specWithoutRetry } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

const script = (code: string) => `${FILLER}<script>${code}</script>`;
const answer = (status: number, body = '') => ({
  handler: `(_, response) => response.writeHead(${status}, { 'content-type': 'text/javascript' }).end(${JSON.stringify(body)})`,
});
const worker = (file: string) =>
  answer(200, `oninstall = (event) => event.waitUntil(caches.open('a').then((cache) => cache.add('${file}')))`);

test("only the app's own errors fail a route, on a server with a self-signed certificate", async () => {
  const closed = `https://127.0.0.1:${await freePort()}`;
  const pages = {
    font: [
      'advisory',
      `<link rel="stylesheet" href="${closed}/font.css">${script(`navigator.sendBeacon('${closed}')`)}`,
    ],
    'own-api': ['fail', script(`fetch('${closed}/api').catch(() => {})`)],
    'own-stream': ['fail', script(`new EventSource('${closed}/events').onerror = ({ target }) => target.close()`)],
    visitor: ['advisory', script("fetch('/401'); fetch('/403')")],
    user: ['fail', script("fetch('/401')")],
    mishandled: ['fail', script("fetch('/401').then((reply) => reply.json())")],
    picture: ['fail', `${FILLER}<img src="/403">`],
    worker: ['pass', script("navigator.serviceWorker.register('/sound.js')")],
    'dying-worker': ['fail', script("navigator.serviceWorker.register('/dying.js')")],
  };
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }], { algorithm: 'sha256' });
  const app = webApp({
    ...Object.fromEntries(Object.entries(pages).map(([name, [, html]]) => [`/${name}`, html])),
    '/401': answer(401),
    '/403': answer(403),
    '/sound.js': worker('/worker'),
    '/dying.js': worker('/gone.css'),
  });
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({
      users: { robot: { headers: { a: 'b' } } },
      validators: { playwright: 'smoke.yaml' },
    }),
    'smoke.yaml': {
      server: { command: 'node server.cjs', url: 'https://localhost:{port}', timeoutMs: 8000 },
      routes: Object.keys(pages).map((name) => ({ name, path: `/${name}`, as: name === 'user' ? 'robot' : undefined })),
    },
    'app/server.cjs': app
      .replace('node:http', 'node:https')
      .replace('createServer(', () => `createServer(${JSON.stringify({ key, cert })}, `),
  });

  await project.validate();

  expect(project.statuses).toMatchObject(
    Object.fromEntries(Object.entries(pages).map(([name, [status]]) => [`playwright:route:${name}:console`, status])),
  );
  expect(project.evidence('playwright:route:dying-worker:console')).toContain('/dying.js failed to install');
  expect(project.evidence('playwright:route:own-api:console')).toContain('"ignoreErrors"');
});
