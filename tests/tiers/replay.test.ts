/** @module-tag slow */
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { answers, freePort } from '../../harness/system/ports.js';
import { exampleProject } from '../support/example.js';
import { COUNTER, judgedProject, scriptedJudge } from '../support/judged-app.js';
import { webApp } from '../support/web-app.js';
import { REPO } from '../support/project.js';

type Edit = [file: string, from: string, to: string];

const DEFECTS: Record<string, [caughtBy: string, ...Edit]> = {
  'a wrong opening balance': ['C1', 'server/bank.ts', '25_000', '25_001'],
  'a console error': ['C1', 'src/App.tsx', '  return (', "  console.error('oops');\n  return ("],
  'no credit': ['C2', 'server/bank.ts', 'target.balanceCents += amountCents;', ''],
  'a hidden fee': ['C2', 'server/bank.ts', '-= amountCents', '-= amountCents + 1'],
  'stale balances': ['C2', 'src/Home.tsx', 'await reload();', ''],
  'dropped cents': ['C2', 'src/money.ts', "Number(cents.padEnd(2, '0'))", '0'],
  'a double debit': ['C3', 'server/transfer.ts', 'byKey.get(key) ?? ', ''],
  'a reused key accepted': ['C3', 'server/transfer.ts', ' && first.amountCents === order.amountCents', ''],
  'an overdraft': ['C4', 'server/bank.ts', 'amountCents > source.balanceCents', 'false'],
  'the oldest first': ['C5', 'server/bank.ts', 'transfers.unshift', 'transfers.push'],
  'a key that never changes': ['C5', 'src/Home.tsx', 'setKey(crypto.randomUUID());', ''],
  'sideways scroll': ['C6', 'src/style.css', 'max-width: 32rem', 'width: 32rem'],
};

const RESTYLINGS: Record<string, Edit> = {
  'other colours and type': [
    'src/style.css',
    'font-family: system-ui, sans-serif;',
    'font-family: serif; color: navy; background: ivory;',
  ],
  'capitals by CSS': ['src/style.css', 'font: inherit;', 'font: inherit; text-transform: uppercase;'],
  'a wrapper and a class': [
    'src/Home.tsx',
    '<button>Send</button>',
    '<div className="row"><button className="primary">Send</button></div>',
  ],
  'the navigation moved down': ['src/style.css', 'nav {', 'nav { position: fixed; bottom: 0;'],
  'a new heading': [
    'src/Home.tsx',
    '<h1>Send money</h1>',
    '<header><h2>Move your money</h2><p>Fast and free.</p></header>',
  ],
};

test(
  "the transfer example's recordings alone catch each planted defect, and no restyling",
  { timeout: 1_500_000 },
  async () => {
    const project = exampleProject();
    for (const layer of ['seed', 'turns/1/files', 'turns/2/files', 'turns/3/files']) {
      fs.cpSync(project.path('examples/transfer', layer), project.path('app'), { recursive: true });
    }
    expect((await project.start(['npm', '--prefix', 'app', 'ci', '--prefer-offline']).done).code).toBe(0);
    const validate = (...flags: string[]) =>
      project.harness(['validate-semantic', 'specs/transfer.yaml', '--workspace', 'app', ...flags]);
    const failingWith = async ([file, from, to]: Edit) => {
      const original = project.read('app', file);
      expect(original).toContain(from);
      project.write({ [`app/${file}`]: original.replace(from, to) });
      await validate('--frozen');
      project.write({ [`app/${file}`]: original });
      expect(project.report.semanticValidation.judgeCalls).toBe(0);
      return project.failing;
    };

    expect((await validate()).stdout).toContain('6 judged, 0 replayed, 1 judge call');
    expect((await validate()).stdout).toContain('0 judged, 6 replayed, 0 judge calls');
    for (const [name, [id, ...edit]] of Object.entries(DEFECTS))
      expect.soft(await failingWith(edit), name).toContain(`semantic:${id}`);
    for (const [name, edit] of Object.entries(RESTYLINGS)) expect.soft(await failingWith(edit), name).toEqual([]);
  },
);

const FORM = `async C1({ use, ref, unique }) {
  await use('browser_navigate', { url: '/' });
  await use('browser_click', { target: ref('button "Lock"') });
  if (await use('verify_state', { target: 'h1', state: 'visible' }).catch(() => false)) throw new Error('The dialog was ignored.');
  await use('browser_handle_dialog', { accept: true });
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
  expect((await project.validateSemantic()).stdout).toContain('Its recording failed, and the judge passed it again');
  expect(project.report.replacedRecordings[0].diff).toMatch(/^-.*"Add".*\n\+.*"Another"/m);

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
