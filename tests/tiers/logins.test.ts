/** @module-tag slow */
import fs from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { findChromium } from '../../harness/browser/chromium.js';
import { sandboxFor } from '../../harness/job/agent-sandbox.js';
import { loadSpec } from '../../harness/spec/load.js';
import { freePort } from '../../harness/system/ports.js';
import { SavedLogin } from '../../harness/tiers/users/saved-login.js';
import { Project, REPO, specWithoutRetry } from '../support/project.js';
import { MAIL } from '../support/team-app.js';

const SEED = 'JBSWY3DPEHPK3PXP';
const ADDRESS = { mailTo: 'ada@example.test' };

async function loginProject(logins: Record<string, object>, routes: object[], requests?: object[]) {
  const users = Object.fromEntries(Object.entries(logins).map(([name, login]) => [name, { login }]));
  const env = { ...MAIL.env, SITE: '{url}', API_PORT: await freePort() };
  const project = new Project({
    'specs/x.yaml': specWithoutRetry({ ...MAIL, env, users, validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': { server: { command: 'node server.cjs' }, defaults: { timeoutMs: 8000 }, routes, requests },
    'app/server.cjs': `require(${JSON.stringify(`${REPO}/tests/support/login-app.cjs`)})`,
  });
  project.env.SEED = SEED;
  return project;
}

const at = (path: string, ...steps: object[]) => ({ path, fill: { Name: 'a', Password: 'b' }, click: 'Log in', steps });

test('a login does what a person would, or says what stopped it, and its session stays alive', async () => {
  const logins = {
    'late-api': at('/starts-api'),
    ...Object.fromEntries(['two-steps', 'hydrates', 'consent', 'busy'].map((name) => [name, at(`/${name}`)])),
    totp: at('/totp', { click: 'Allow', optional: true }, { fill: { Code: { totp: '{env.SEED}' } }, click: 'Verify' }),
    code: at('/code', { fill: { Code: ADDRESS } }),
    link: at('/link', { openLink: ADDRESS }),
    covered: at('/covered'),
    locked: at('/locked'),
    'no-code': at('/totp'),
    notified: at('/notifies'),
  };
  const paths = ['/rotates', '/rotates', '/logout', '/', '/logout', '/forgets'];
  const routes = paths.map((path, index) => ({ name: index, path: `${path}?${index}`, as: 'link' }));
  const refused = { name: 'refused', path: '/admin', as: 'link', status: 403 };
  const requests = ['/flash?text=a', '/drops/flash', '/nothing', '/drops/sid', '/admin'].map((path, index) => ({
    name: index,
    path,
    as: 'code',
    expect: { status: { '/nothing': 404, '/admin': 403 }[path] },
  }));
  const unmailed = { name: 'mail', method: 'POST', path: '/approves', expect: { mail: { to: ADDRESS.mailTo } } };
  const twice = (keys: object) => ['once', 'twice'].map((name) => ({ name, ...keys }));
  const project = await loginProject(
    logins,
    [...routes, refused, ...twice({ path: '/asks-once', as: 'busy', assertions: { visibleText: 'The shelf' } })],
    [unmailed, ...requests, ...twice({ path: '/api/once', as: 'notified' })],
  );

  const { output } = await project.validate();

  expect(project.failing, output).toEqual([
    ...['covered', 'locked', 'no-code'].map((user) => `login:${user}`),
    'request:mail',
    'request:twice',
    'playwright:route:5:status',
    'playwright:route:refused:status',
    'playwright:route:twice:console',
  ]);
  expect(project.evidence('login:covered')).toMatch(/"Log in" is covered by <div id="offer".*Half price today/);
  expect(project.evidence('login:locked')).toMatch(/POST \/locked answered 429[^]*wait 15 min 0 s\. Keep that limit/);
  expect(project.evidence('login:no-code')).toContain('The page asks for a code');
  const warnedOf = (text: string) =>
    project.report.checks.filter(({ warning }) => warning?.includes(text)).map(({ id }) => id);
  expect(warnedOf('logged in again')).toEqual([3, 5, 'twice'].map((name) => `playwright:route:${name}:status`));
  expect(warnedOf('this refusal says nothing')).toEqual(['request:4']);
  expect(project.artifact('events.jsonl')).not.toContain(SEED);
});

test('a login that a person has saved is kept outside the project, and serves a new server', async () => {
  const routes = [
    { name: 'home', path: '/', as: 'ada' },
    { name: 'fails', path: '/', as: 'ada', status: 404 },
  ];
  const project = await loginProject(
    { ada: { saved: true, path: '/sso' }, bob: { saved: true, path: '/sign-in' } },
    routes,
  );
  const before = await project.run();
  expect([before.code, before.output]).toEqual([3, expect.stringContaining('harness login ada specs/x.yaml')]);

  // There is no screen here, and no person: the provider logs in by itself, and Enter comes once the app is reached.
  project.write({ headless: `#!/bin/sh\nexec '${await findChromium(process.env)}' --headless "$@"` });
  const line = `(until [ -e at-home ]; do sleep 0.2; done; sleep 1; echo; sleep 1; echo) | "$0" "$1" login ada specs/x.yaml --workspace app`;
  const env = { HARNESS_CHROMIUM: project.path('headless'), PERSON: 'person', ON_HOME: project.path('at-home') };
  const saving = await project.start(['sh', '-c', line, process.execPath, `${REPO}/dist/harness/cli/main.js`], env)
    .done;
  const file = /Saved in (\S+)\./.exec(saving.output)?.[1];
  expect(file, saving.output).toContain(`${project.env.HOME}/.cache/`);
  expect(fs.statSync(file!).mode & 0o777).toBe(0o600);
  const loaded = loadSpec(project.path('specs/x.yaml')).spec;
  const { hidden } = sandboxFor({ ...loaded, seal: {} } as never, [], project.env);
  expect(hidden).toContain(dirname(file!));

  fs.copyFileSync(file!, new SavedLogin(loaded, 'bob', project.env).file);
  const { output } = await project.validate();
  expect(project.failing, output).toEqual(['login:bob', 'playwright:route:fails:status']);
  expect(fs.readdirSync(project.runDirectory, { recursive: true }).join()).not.toContain('.zip');
});
