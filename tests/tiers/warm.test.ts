import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { Warm } from '../../harness/tiers/warm.js';
import { isAlive, Project, spec } from '../support/project.js';
import { rounds } from '../support/rounds.js';
import { FILLER, webApp } from '../support/web-app.js';

const SERVER = `require('node:fs').writeFileSync('../pid', String(process.pid));${webApp({ '/': FILLER })}`;

function served(smoke: object) {
  return new Project({
    'specs/x.yaml': spec({ validators: { playwright: 'smoke.yaml' } }),
    'smoke.yaml': smoke,
    'app/server.cjs': SERVER,
  });
}

test('a kept server is restarted whenever a new one could differ from it', async () => {
  const server = { command: 'node server.cjs', reloads: ['src', '**/*.css'] };
  const project = served({ server });
  const warm = new Warm({ keepsServer: true });
  const check = rounds(project, warm);
  const restarts = async (change: () => unknown, env = {}) => {
    const before = project.read('pid');
    await change();
    expect((await check({ env })).outcomes).toMatchObject([{ status: 'pass' }]);
    return project.read('pid') !== before && !isAlive(before);
  };
  await check();

  expect({
    nothing: await restarts(() => {}),
    reloaded: await restarts(() => project.write({ 'app/src/a.js': '', 'app/styles/a.css': '' })),
    ownCode: await restarts(() => project.write({ 'app/server.cjs': `${SERVER}\n` })),
    installed: await restarts(() => project.write({ 'app/node_modules/a/a.css': '' })),
    command: await restarts(() => project.write({ 'smoke.yaml': { server: { command: 'node ./server.cjs' } } })),
    died: await restarts(() => process.kill(Number(project.read('pid')), 'SIGKILL')),
    stopped: await restarts(() => warm.server.stop()),
    environment: await restarts(() => {}, { MODE: 'other' }),
  }).toEqual({
    nothing: false,
    reloaded: false,
    ownCode: true,
    installed: true,
    command: true,
    died: true,
    stopped: true,
    environment: true,
  });
  await warm.close();
  expect(isAlive(project.read('pid'))).toBe(false);
});

test(
  'rounds share a browser, which is started again if it died, and an ordinary round ends its server',
  { tags: 'slow' },
  async () => {
    const project = served({ server: { command: 'node server.cjs' }, routes: [{ name: 'home', path: '/' }] });
    const warm = new Warm();
    const check = rounds(project, warm);
    const passes = async () => (await check()).outcomes.every(({ status }) => status === 'pass');

    const { browser, launch } = await warm.browser.get(project.env);
    expect(launch.args).toContainEqual(
      expect.stringMatching(/^--disable-features=\S*HttpsUpgrades\S*,WebUIOmniboxPopup/),
    );
    expect(await passes()).toBe(true);
    expect(isAlive(project.read('pid'))).toBe(false);
    expect((await warm.browser.get(project.env)).browser).toBe(browser);

    await browser.close();
    expect(await passes()).toBe(true);
  },
);

test(
  "the routes' runner waits between rounds, is replaced if it died, and ends with the run",
  { tags: 'slow' },
  async () => {
    const project = served({ server: { command: 'node server.cjs' }, routes: [{ name: 'home', path: '/' }] });
    const warm = new Warm({ keepsServer: true });
    const check = rounds(project, warm);
    const statuses = async () => (await check()).outcomes.map(({ status }) => status);
    const waitingRunner = () =>
      vi.waitFor(() => {
        const pgrep = ['-P', String(process.pid), '-f', 'playwright.config.js'];
        return Number(execFileSync('pgrep', pgrep, { encoding: 'utf8' }));
      }, 30_000);

    await check();
    process.kill(await waitingRunner(), 'SIGKILL');
    expect(await statuses()).toEqual(['pass', 'pass', 'pass', 'pass']);

    const pid = await waitingRunner();
    await warm.close();
    expect(isAlive(pid)).toBe(false);
  },
);
