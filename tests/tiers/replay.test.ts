/** @module-tag slow */
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { answers, freePort } from '../../harness/system/ports.js';
import { COUNTER, judgedProject, scriptedJudge } from '../support/judged-app.js';
import { webApp } from '../support/web-app.js';
import { REPO } from '../support/project.js';

const FORM = `async C1({ use, ref, unique }) {
  await use('browser_navigate', { url: '/' });
  await use('browser_click', { target: ref('button "Lock"') });
  if (await use('verify_state', { target: 'h1', state: 'visible' }).catch(() => false)) throw new Error('The dialog was ignored.');
  await use('browser_handle_dialog', { accept: true });
  await use('verify_state', { target: 'h1', state: 'visible' });
  await use('verify_state', { target: ref('button "Lock"'), state: 'disabled' });
  await use('browser_fill_form', { fields: [{ target: ref('combobox'), type: 'combobox', value: 'Large' }, { target: ref('checkbox'), type: 'checkbox', value: 'true' }] });
  await use('verify_value', { target: ref('combobox'), equals: 'l' });
  await use('verify_state', { target: ref('checkbox'), state: 'checked' });
  await use('browser_select_option', { target: ref('combobox'), values: ['S'] });
  await use('browser_hover', { target: 'h1' });
  await use('browser_type', { target: ref('textbox'), text: 'note ' + unique });
  await use('browser_press_key', { key: 'Enter' });
  await use('verify_count', { target: "getByText('note " + unique + "')", count: 1 });
  await use('browser_navigate_back');
  await use('verify_url', { path: '/' });
},
async C2({ use, ref }) {
  await use('browser_navigate', { url: '/' });
  await use('browser_click', { target: ref('button "A') });
  await use('verify_text', { target: '#count', equals: '1' });
}`;

test('recordings cover forms and dialogs, need a reset for server state, are replaced with a diff, and run alone', async () => {
  const project = judgedProject(['A note is saved.', 'Add shows 1.'], scriptedJudge(FORM));
  const recordings = () =>
    project.report.semanticValidation.assertions.map(({ by, recording }) => `${by} ${recording?.state}`);

  expect((await project.validateSemantic()).code).toBe(0);
  expect(recordings()).toEqual(['judge kept', 'judge not-kept']);
  expect(project.read('recordings/x/C1.spec.mjs')).toContain('.fill("note " + unique);');

  project.write({
    'specs/x.yaml': `${project.read('specs/x.yaml')}\nsemantic:\n  reset: node -e "fetch('{url}/reset')"`,
  });
  await project.validateSemantic();
  expect(recordings()).toEqual(['replay undefined', 'judge kept']);

  project.write({ 'app/server.cjs': COUNTER.replace('>Add<', '>Another<') });
  expect((await project.validateSemantic()).stdout).toMatch(
    /Its recording failed, and the judge passed it again[^]*Before .-. and after[^]*- .*"Add"[^]*\+ .*"Another"/,
  );
  expect(project.report.replacedRecordings[0].diff).toMatch(/^-.*"Add"[^]*^\+.*"Another"/m);

  await project.validateSemantic('--rejudge');
  expect(recordings()).toEqual(['judge kept', 'judge kept']);

  const port = await freePort();
  const server = project.start([process.execPath, 'app/server.cjs'], { PORT: String(port) });
  onTestFinished(() => void server.child.kill());
  await vi.waitFor(async () => expect(await answers('localhost', port)).toBe(true), 10_000);
  const cli = `${REPO}/node_modules/@playwright/test/cli.js`;
  const alone = await project.start([process.execPath, cli, 'test', '--config', 'recordings/x'], {
    BASE_URL: `http://localhost:${port}`,
  }).done;
  expect(alone.stdout).toContain('2 passed');

  project.write({ 'recordings/x/C2.spec.mjs': `${project.read('recordings/x/C2.spec.mjs')}\n)` });
  expect(await project.validateSemantic()).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/C2\.spec\.mjs:\d+: The recording cannot be run/),
  });
});

const ledger = (alice: number, bob: number, afterSave = '') =>
  webApp({
    '/': `<p id="alice">${alice} HBAR</p><p id="bob">${bob} HBAR</p><main>Payment failed<span hidden>Payment sent</span></main>
      <b id="big">50,000,000.30</b><p role="status"></p><input type="file" aria-label="Receipt">
      <button onclick="big.textContent = 'Loading'; setTimeout(() => big.textContent = '50,000,000.20', 900)">Pay</button>
      <button onclick="document.querySelector('[role=status]').textContent = 'Saved'; ${afterSave}">Save</button>
      <button onclick="if (confirm('Sure?')) { alert('Done'); this.disabled = true }">Lock</button>`,
    '/api': {
      handler:
        "async (request, response) => response.writeHead(await require('stream/consumers').json(request).then(() => 200, () => 400), { 'x-price': '5' }).end()",
    },
    '/loop': { handler: "(_, response) => response.writeHead(302, { location: '/loop' }).end()" },
  });

const TRICKY = `
  async C1({ use, ref }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: ref('95 HBAR'), equals: '95 HBAR' });
  },
  async C2({ use, ref }) {
    await use('browser_navigate', { url: '/' });
    await use('browser_click', { target: ref('"Save"') });
    await use('verify_text', { target: "getByRole('status')", equals: 'Saved' });
    await use('verify_no_console_errors');
  },
  async C3({ use, ref }) {
    await use('browser_navigate', { url: '/' });
    await use('browser_click', { target: ref('"Receipt"') });
    await use('browser_click', { target: ref('"Lock"') });
    await use('browser_handle_dialog', { accept: true });
    await use('browser_handle_dialog', { accept: true });
    await use('verify_state', { target: "getByText('Lock')", state: 'disabled' });
    await use('remember_number', { name: 'big', target: '#big' });
    await use('browser_click', { target: "getByText('Pay', { exact: true })" });
    await use('verify_number_change', { name: 'big', target: '#big', by: -0.1 });
  },
  async C4({ use }) {
    await use('verify_http', { method: 'POST', path: '/api', body: '{bad', status: 400, headerMatches: { name: 'X-Price', matches: '^5$' } });
    await use('verify_http', { method: 'POST', path: '/api', body: '{}', status: 200 });
    await use('verify_file', { path: 'server.cjs', matches: 'x-price' });
  },
  async C5({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: 'main', matches: 'Payment sent' });
  },
  async C6({ use }) { await use('browser_navigate', { url: '/loop' }); }`;

test('verifications are not fooled by hidden text, moved values or late errors, and do not fail a working app', async () => {
  const project = judgedProject(['1', '2', '3', '4', '5', '6'], scriptedJudge(TRICKY), {
    'app/server.cjs': ledger(95, 5),
  });

  await project.validateSemantic();
  expect(project.failing).toEqual(['semantic:C5', 'semantic:C6']);
  expect(
    project.report.semanticValidation.assertions.map(({ recording }) => recording?.reason ?? recording?.state),
  ).toEqual([...Array(4).fill('kept'), undefined, undefined]);

  const lateError = "setTimeout(() => { console.error('lost'); for (let n = 0; n < 300; n++) console.log(n) }, 1000)";
  project.write({ 'app/server.cjs': ledger(5, 95, lateError) });
  await project.validateSemantic('--frozen');
  expect(project.report.semanticValidation.assertions.map(({ passed }) => passed)).toEqual([false, false, true, true]);
  expect(fs.readdirSync(project.path(project.runDirectory, 'logs/checks/replay'))).toEqual(['C1.png', 'C2.png']);
});
