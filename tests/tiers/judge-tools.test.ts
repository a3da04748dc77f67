/** @module-tag slow */
import { expect, test } from 'vitest';
import { judgedProject, rawJudge, scriptedJudge } from '../support/judged-app.js';
import { formLogin, RESET, teamApp } from '../support/team-app.js';

const TOOLS = `<button onclick="picker.click()">Attach</button><input id="picker" type="file" hidden onchange="kind.textContent = this.files[0].type">
    <p id="kind"></p><a href="/admin" target="_blank">Admin</a><pre>  two  spaces</pre><b style="color: red" data-state="late">Late</b>
    <ol><li>First</li><li>Second</li></ol><x-a><i>Ada</i></x-a><p id="clock">Fresh</p>
    <button onclick="fetch('/notes', { method: 'POST', body: '{}' }).then((reply) => reply.json()).then(() => this.textContent = 'Saved')">Save</button>
    <a href="/">Home</a>
    <script>document.querySelector('x-a').attachShadow({ mode: 'open' }).innerHTML = 'Hi <slot></slot>!';
    console.error('noise');
    setTimeout(() => clock.textContent = 'Expired', 3600_000)</script>`;

const JUDGE = `
  async C1({ use }) {
    await use('browser_navigate', { url: '/tools' });
    await use('browser_upload', { target: "getByText('Attach')", files: [{ name: 'a.png' }] });
    await use('verify_text', { target: '#kind', equals: 'image/png' });
    await use('verify_text', { target: 'pre', equals: '  two  spaces', untrimmed: true });
    await use('verify_text', { target: 'x-a', equals: 'Hi Ada!' });
    await use('verify_style', { target: 'b', name: 'color', equals: 'rgb(255, 0, 0)' });
    await use('verify_attribute', { target: 'b', name: 'data-state', equals: 'late' });
    await use('verify_list', { target: 'li', texts: ['First', 'Second'] });
    await use('verify_no_console_errors');
    await use('browser_set_clock');
    await use('browser_advance_clock', { seconds: 3601 });
    await use('verify_text', { target: '#clock', equals: 'Expired' });
    await use('browser_click', { target: "getByText('Admin')" });
    await use('browser_switch_tab', { index: 1 });
    await use('verify_text', { target: 'h1', equals: 'The page for managers' });
    await use('switch_user', { user: 'robot' });
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: 'h1', matches: 'robot' });
    await use('verify_http', { path: '/admin', status: 403 });
  },
  async C2({ use, ref }) {
    await use('browser_navigate', { url: '/login' });
    await use('browser_type', { target: ref('"Name"'), text: 'ada' });
    await use('browser_type', { target: ref('"Password"'), text: 'right' });
    await use('browser_click', { target: ref('button') });
    await use('browser_hover', { target: 'h1' });
    await use('verify_text', { target: 'h1', matches: 'ada' });
  },
  async C3({ use }) {
    await use('browser_navigate', { url: '/tools' });
    await use('browser_click', { target: "getByText('Save')" });
    await use('verify_state', { target: "getByText('Saved')", state: 'visible' });
  },
  async C4({ use }) {
    await use('browser_navigate', { url: '/' });
    await use('verify_text', { target: 'h1', matches: 'grace' });
  },
  async C5({ use }) {
    await use('browser_navigate', { url: '/tools' });
    await use('browser_click', { target: "getByText('Home')" });
    await use('verify_measurement', { expression: 'document.body.scrollWidth <= innerWidth' });
  },
  async C6({ use, ref, unique }) {
    await use('browser_navigate', { url: '/login' });
    await use('browser_type', { target: ref('"Name"'), text: unique });
    await use('browser_type', { target: ref('"Password"'), text: 'right' });
    await use('browser_click', { target: ref('button') });
    await use('verify_text', { target: 'h1', matches: unique });
  }`;

function teamProject(assertions: (string | object)[], judge: string) {
  const users = { grace: formLogin('grace'), robot: { headers: { authorization: 'Bearer undefined' } } };
  const smoke = { server: { command: 'node server.cjs' }, ignoreErrors: ['^noise'] };
  return judgedProject(
    assertions,
    judge,
    { 'app/server.cjs': teamApp({ '/tools': TOOLS }), 'smoke.yaml': smoke },
    { ...RESET, users },
  );
}

test("a tester's steps replay, and a recording must depend on what it did", async () => {
  const asGrace = { statement: 'It works.', as: 'grace' };
  const project = teamProject([asGrace, 'It works.', asGrace, asGrace, asGrace, 'It signs up.'], scriptedJudge(JUDGE));
  const results = () => project.report.semanticValidation.assertions;

  const { code, output } = await project.validateSemantic();

  expect(code, output).toBe(4);
  expect(results().map(({ recording, evidence }) => recording?.state ?? /it also [^.]*/.exec(evidence)?.[0])).toEqual([
    'kept',
    'it also passes with its actions left out',
    'it also passes when what it writes never reaches the server',
    'kept',
    'it also passes on a blank page',
    'kept',
  ]);
  expect(output).toContain('only looked: C4\n');
  expect(results().at(-1).onlyLooked).toBeFalsy();

  await project.validateSemantic('--frozen');
  expect(results()).toMatchObject([
    { id: 'C1', by: 'replay', passed: true },
    { id: 'C4', by: 'replay', passed: true, onlyLooked: true },
    { id: 'C6', by: 'replay', passed: true },
  ]);
});

test('each new verification catches its defect, and says what it found', async () => {
  const wrong = [
    ['verify_text', { target: 'pre', equals: 'two spaces', untrimmed: true }, '  two  spaces'],
    ['verify_style', { target: 'b', name: 'color', equals: 'rgb(0, 128, 0)' }, 'rgb(255, 0, 0)'],
    ['verify_attribute', { target: 'b', name: 'data-state', equals: 'due' }, 'late'],
    ['verify_list', { target: 'li', texts: ['Second', 'First'] }, 'First'],
    ['verify_measurement', { expression: "document.querySelectorAll('li').length > 2" }, 'length is 2'],
  ] as const;
  const project = teamProject(
    ['It works.'],
    rawJudge(`await call('start_assertion', { id: 'C1' });
      await call('browser_navigate', { url: '/tools' });
      for (const [name, args] of ${JSON.stringify(wrong)}) await call(name, args);
      await call('cannot_verify', { id: 'C1', reason: 'A failure must not be given as this.' });
      await call('give_verdict', { id: 'C1', passed: false, evidence: 'All failed.' });`),
  );

  expect((await project.validateSemantic()).code).toBe(1);
  expect(project.report.semanticValidation.assertions[0].verifications).toMatchObject(
    wrong.map(([, , found]) => ({ held: false, observed: expect.stringContaining(found) })),
  );
});

test('"cannot verify" ends the run with exit 4 and the reason, with no repair and no recording', async () => {
  const judge = rawJudge(`await call('start_assertion', { id: 'C1' });
    await call('cannot_verify', { id: 'C1', reason: 'It needs a phone.' });`);
  const project = judgedProject(
    [{ statement: 'An SMS arrives.', severity: 'minor' }],
    judge,
    {},
    { semantic: { failOn: ['critical'] } },
  );
  project.write({ 'seed/server.cjs': project.read('app/server.cjs') });

  expect(await project.run()).toMatchObject({
    code: 4,
    output: expect.stringContaining('cannot verify C1: It needs a phone.'),
  });
  expect(project.report).toMatchObject({ passed: false, attempts: 1, semanticValidation: { judgeCalls: 1 } });
  expect(project.exists('recordings')).toBe(false);
  expect((await project.validateSemantic()).code).toBe(4);
});

test('"cannot verify" stands after a replay has failed', async () => {
  const project = judgedProject(
    [{ statement: 'It has a title.', severity: 'minor' }],
    scriptedJudge(`async C1({ use }) {
      await use('browser_navigate', { url: '/' });
      await use('verify_text', { target: 'h1', matches: 'assertions' });
    }`),
    {},
    { semantic: { failOn: ['critical'] } },
  );
  expect((await project.validateSemantic()).code).toBe(0);

  project.write({
    'app/server.cjs': project.read('app/server.cjs').replace('assertions', 'things'),
    'judge.mjs': rawJudge(`await call('start_assertion', { id: 'C1' });
      await call('cannot_verify', { id: 'C1', reason: 'It needs a phone.' });`),
  });
  expect((await project.validateSemantic()).code).toBe(4);
});
