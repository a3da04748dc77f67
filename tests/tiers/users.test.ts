import fs from 'node:fs';
import { expect, test } from 'vitest';
import { statedSecrets } from '../../harness/spec/variables.js';
import { Project, spec } from '../support/project.js';
import { formLogin, RESET, teamApp } from '../support/team-app.js';

const SCRIPT = `import type { Page } from '@playwright/test';
export default async (page: Page) => {
  await page.goto('/login');
  await page.getByLabel('Name').fill('grace');
  await page.getByPlaceholder('Password').fill(process.env.ACCEPTED!);
  await page.getByRole('button').click();
};`;

const OWN_TEST = `import { expect, test } from '@playwright/test';
test('both', async ({ page, browser }) => {
  await page.goto('/');
  await expect(page.locator('h1')).toContainText('ada');
  await expect(page.locator('li')).toHaveCount(0);
  const grace = await browser.newPage({ storageState: process.env.HARNESS_STORAGE_STATE_GRACE });
  expect((await grace.goto('/admin')).status()).toBe(200);
});`;

const GERMAN_FORM = `<h1>Welcome back, tell us who you are</h1>
  <input placeholder="Name"><input type="password" placeholder="Password"><button>Weiter</button>`;

const shows = (text: string) => ({ assertions: { visibleText: [text] } });

test(
  'routes, requests and Playwright files act as users, and a failed login holds back only its own',
  { tags: 'slow' },
  async () => {
    const project = new Project({
      'specs/x.yaml': spec({
        ...RESET,
        users: {
          ada: formLogin('ada', '{env.ACCEPTED}'),
          grace: { login: 'login.ts' },
          robot: { headers: { authorization: 'Bearer {env.TOKEN}' } },
          eve: formLogin('eve', '{env.GUESS}'),
          german: { login: { path: '/anmelden', fill: { Name: 'a', Password: 'b' }, click: 'Weiter' } },
          idle: { login: 'idle.ts' },
          refused: { login: { path: '/with-cookie', click: 'Enter' } },
          marked: { login: { path: '/with-cookie', click: 'Enter', shows: 'Next page' } },
        },
        validators: { playwright: 'smoke.yaml' },
        tests: {
          playwright: [
            { file: 'ada.spec.ts', as: 'ada' },
            { file: 'eve.spec.ts', as: 'eve' },
          ],
        },
      }),
      'login.ts': SCRIPT,
      'idle.ts': "export default (page) => page.goto('/login');",
      'ada.spec.ts': OWN_TEST,
      'eve.spec.ts': OWN_TEST,
      'smoke.yaml': {
        server: { command: 'node server.cjs' },
        requests: [
          {
            name: 'note',
            as: 'ada',
            method: 'POST',
            path: '/notes',
            json: { text: 'Buy milk' },
            capture: { id: 'id' },
          },
          { name: 'eve', as: 'eve', path: '/notes' },
        ],
        routes: [
          { name: 'ada', path: '/?note={id}', as: 'ada', ...shows('ada can see Buy milk') },
          { name: 'visitor', path: '/', redirectsTo: '/login' },
          { name: 'robot', path: '/', as: 'robot', ...shows('robot can see') },
          { name: 'elsewhere', path: '/embeds', as: 'robot', ...shows('The other host got no token') },
          { name: 'grace', path: '/admin', as: 'grace', ...shows('managers') },
          { name: 'refused', path: '/admin', as: 'ada', status: 403 },
          { name: 'open', path: '/admin', as: 'grace', status: 403 },
          { name: 'in-place', path: '/in-place', as: 'ada' },
          { name: 'account', path: '/account', as: 'ada' },
          { name: 'eve', path: '/', as: 'eve' },
        ],
      },
      'app/server.cjs': teamApp({
        '/with-cookie': `<script>document.cookie = 'csrf=1'</script><form action="/next"><button>Enter</button></form>`,
        '/next': '<h1>Next page</h1>',
        '/anmelden': GERMAN_FORM,
        '/in-place': GERMAN_FORM,
        '/account':
          '<h1>Your account</h1><p>Last login: today</p><input type="password" placeholder="Password"><button>Delete</button>',
        '/embeds': '<h1>A page with a frame in it</h1><iframe src="/away"></iframe>',
        '/away': {
          handler:
            '(_, response) => response.writeHead(302, { location: `http://127.0.0.1:${process.env.PORT}/other` }).end()',
        },
        '/other': {
          handler:
            "({ headers }, response) => response.end('The other host got ' + (headers.authorization ?? 'no token'))",
        },
      }),
    });

    await project.validate({ ACCEPTED: 'sesame', GUESS: 'hunter2', TOKEN: 'tok-12345678' });

    expect(project.failing).toEqual([
      ...['eve', 'german', 'idle', 'refused'].map((user) => `login:${user}`),
      'playwright:route:open:status',
      'playwright:route:in-place:status',
    ]);
    const heldBack = Object.keys(project.statuses).filter((id) => project.statuses[id] === 'not-run');
    expect(heldBack).toEqual([
      'request:eve',
      ...['render', 'console'].map((kind) => `playwright:route:in-place:${kind}`),
      ...['status', 'render', 'console'].map((kind) => `playwright:route:eve:${kind}`),
      'playwright:test:eve.spec.ts:both',
    ]);
    expect(project.evidence('login:eve')).toMatch(/The form is still shown[^]*tried=\[redacted\]/);
    const files = fs
      .readdirSync(project.runDirectory, { recursive: true, withFileTypes: true })
      .filter((each) => each.isFile());
    expect(files.filter(({ name }) => name.endsWith('.zip'))).toEqual([]);
    for (const { parentPath, name } of files)
      expect(project.read(parentPath, name)).not.toMatch(/sesame|hunter2|tok-1234/);
  },
);

test('a reset that fails is one failure, and a login script that cannot load is a mistake of the spec', async () => {
  const files = { 'smoke.yaml': { server: { command: 'node server.cjs' }, requests: [{ name: 'a', path: '/login' }] } };
  const keys = { reset: 'echo no such table; exit 1', validators: { playwright: 'smoke.yaml' } };
  const project = new Project({ ...files, 'specs/x.yaml': spec(keys), 'app/server.cjs': teamApp() });

  await project.validate();
  expect(project.statuses).toMatchObject({ reset: 'fail', 'request:a': 'not-run' });
  expect(project.evidence('reset')).toContain('no such table');

  project.write({ 'specs/x.yaml': spec({ ...keys, users: { ada: { login: 'login.ts' } } }), 'login.ts': 'export {};' });
  expect(await project.run()).toMatchObject({
    code: 2,
    output: expect.stringContaining('login.ts:1: The login script'),
  });
  expect(project.report.attempts).toBe(0);
});

test('a variable is secret where the spec uses it as a password, unless it is a word of the spec', () => {
  const stated = {
    env: { DATABASE_URL: 'postgres://{env.WHO}:{env.A}@{env.HOST}:{services.db.port}/app' },
    reset: 'PGPASSWORD={env.B} reset --host {env.HOST} --password {env.C}',
    users: { robot: { headers: { 'x-user-auth': '{env.D}' } }, ada: formLogin('{env.WHO}', '{env.E}') },
    prd: [{ text: 'An admin approves.' }],
  };
  const env = { A: 'alpha', B: 'bravo', C: 'charlie', D: 'delta', E: 'admin', WHO: 'someone', HOST: 'db.example.test' };

  expect(statedSecrets(stated as never, env).toSorted()).toEqual(['alpha', 'bravo', 'charlie', 'delta']);
});
