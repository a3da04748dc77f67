/** @module-tag slow */
import { expect, test } from 'vitest';
import { CSRF_APP, ROTATING_APP } from '../support/auth-apps.js';
import { judgedProject, scriptedJudge } from '../support/judged-app.js';
import { formLogin } from '../support/team-app.js';

const STATEMENTS: Record<string, string> = { LOGS_OUT: 'A user can log out.', STAYS: 'A user stays logged in.' };
const JUDGE = scriptedJudge(`
  async LOGS_OUT({ use, ref }) {
    await use('browser_navigate', { url: '/' });
    await use('browser_click', { target: ref('button "Log out"') });
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: 'h1', equals: 'Log in to the notes' });
  },
  async STAYS({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('browser_navigate', { url: '/?again' });
    await use('verify_text', { target: 'h1', equals: 'The notes that ada has made' });
  }`);

const OWN_TESTS = `import { expect, test } from '@playwright/test';
for (const name of ['first', 'second'])
  test(name, async ({ page }) => {
    await page.goto('/');
    await page.getByRole('button', { name: 'Log out' }).click();
    await expect(page).toHaveURL('/login');
  });`;

const post = (name: string, path: string, keys = {}) => ({ name, path, as: 'ada', method: 'POST', ...keys });
const home = (name: string) => ({
  name,
  path: '/',
  as: 'ada',
  assertions: { visibleText: ['ada has made', 'milk,tea'] },
});

test.each([
  ['CSRF protection', CSRF_APP, { status: 302 }, ['LOGS_OUT', 'STAYS']],
  ['rotating tokens', ROTATING_APP, {}, ['STAYS']],
])('requests, routes, tests, the judge and replays log in to an app with %s', async (_, app, onLogout, ids) => {
  const requests = [
    post('json', '/notes', { json: { text: 'milk' }, expect: { status: 201 } }),
    post('role-check', '/admin', { expect: { status: 403 } }),
    post('no-role-check', '/purge', { expect: { status: 403 } }),
    post('log-out', '/logout', { expect: onLogout }),
    post('form', '/notes', { form: { text: 'tea' }, expect: { json: { count: 2 } } }),
  ];
  const smoke = { server: { command: 'node server.cjs' }, requests, routes: [home('first'), home('second')] };
  const project = judgedProject(
    ids.map((id) => ({ id, statement: STATEMENTS[id], as: 'ada' })),
    JUDGE,
    { 'app/server.cjs': app, 'smoke.yaml': smoke, 'own.spec.ts': OWN_TESTS },
    { users: { ada: formLogin('ada') }, tests: { playwright: [{ file: 'own.spec.ts', as: 'ada' }] } },
  );

  const { output } = await project.validate();

  const others = Object.entries(project.statuses).filter(
    ([id, status]) => status !== 'pass' && !id.startsWith('semantic'),
  );
  expect(others, output).toEqual([['request:no-role-check', 'fail']]);
  expect(project.evidence('request:no-role-check')).toContain('status 200, not 403');
  expect(output).not.toMatch(/Bearer \w/);
  // Only the request after the logout needed a new login.
  expect(project.report.checks.filter(({ warning }) => warning).map(({ id }) => id)).toEqual(['request:form']);

  for (const [by, flags] of Object.entries({ judge: [], replay: ['--frozen'] })) {
    const judged = await project.validateSemantic(...flags);
    const passed = ids.map((id) => ({ id, by, passed: true }));
    expect(project.report.semanticValidation.assertions, judged.output).toMatchObject(passed);
  }
});
