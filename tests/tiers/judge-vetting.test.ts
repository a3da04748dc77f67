import fs from 'node:fs';
import { expect, test } from 'vitest';
import { COUNTER, judgedProject, rawJudge, scriptedJudge } from '../support/judged-app.js';
import { webApp } from '../support/web-app.js';

const NOTES = webApp({
  '/': `<h1>Notes</h1><p role="status">Ready</p>
    <button onclick="fetch('/same', { method: 'POST' }); document.querySelector('p').textContent = 'Saved'">Save</button>
    <button onclick="confirm('Sure?') && document.querySelector('h1').remove()">Delete</button>`,
  '/same': { handler: '(_, response) => response.writeHead(204).end()' },
});

test('a judge is told in its session why a pass cannot fail, and may show that an action happened', async () => {
  const judge = rawJudge(`
    const answers = [];
    const tryPass = async (id, steps) => {
      await call('start_assertion', { id });
      await call('browser_navigate', { url: '/' });
      for (const [name, args] of steps) await call(name, args);
      answers.push((await call('give_verdict', { id, passed: true, evidence: 'Seen.' })).text);
    };
    const save = [['browser_click', { target: "getByText('Save')" }], ['verify_text', { target: 'p', equals: 'Saved' }]];
    await tryPass('C1', save);
    await tryPass('C1', [...save, ['verify_event', { matches: '^POST /same 204$' }]]);
    const dismiss = [
      ['browser_click', { target: "getByText('Delete')" }],
      ['browser_handle_dialog', { accept: false }],
      ['verify_state', { target: 'h1', state: 'visible' }],
    ];
    await tryPass('C2', dismiss);
    await tryPass('C2', [...dismiss, ['verify_event', { matches: '^confirm: Sure' }]]);
    fs.writeFileSync('../answers.json', JSON.stringify(answers));`);
  const claims = ['Saving with no edit changes nothing.', 'A dismissed deletion changes nothing.'];
  const project = judgedProject(claims, judge, { 'app/server.cjs': NOTES }, { reset: 'true' });

  const { code, output } = await project.validateSemantic();

  expect(code, output).toBe(0);
  expect(JSON.parse(project.read(project.copied('answers.json')))).toEqual([
    expect.stringMatching(/C1 does not count: .* never reaches the server.*\nStill to judge: C1, C2/),
    'Recorded. Still to judge: C2.',
    expect.stringMatching(/C2 does not count: .* actions left out.*verify_event/),
    expect.stringContaining('Stop now'),
  ]);
  expect(project.report.semanticValidation.judgeCalls).toBe(1);
  expect((await project.validateSemantic('--frozen')).code).toBe(0);
});

test('a pass that cannot fail, or only looks, does not overrule a recording', { tags: 'slow' }, async () => {
  const judge = (click: boolean, verification: object) =>
    scriptedJudge(`async C1({ use }) {
      await use('browser_navigate', { url: '/' });
      if (${click}) await use('browser_click', { target: '#add' });
      await use('verify_text', ${JSON.stringify(verification)});
    }`);
  const reset = `node -e "fetch('{url}/reset')"`;
  const project = judgedProject(['Add adds.'], judge(true, { target: '#count', equals: '1' }), {}, { reset });
  expect((await project.validateSemantic()).code).toBe(0);
  const recording = project.read('recordings/x/C1.spec.mjs');

  for (const click of [true, false]) {
    const heading = judge(click, { target: 'h1', matches: 'assertions' });
    project.write({ 'app/server.cjs': COUNTER.replace('count += 1', 'count += 0'), 'judge.mjs': heading });
    expect((await project.validateSemantic()).code).toBe(1);
    expect(project.evidence('semantic:C1')).toContain('cannot overrule a recording');
    expect(project.read('recordings/x/C1.spec.mjs')).toBe(recording);
  }
});

test('a pass on a screenshot waits for approval, with its picture', async () => {
  const judge = scriptedJudge(
    `async C1({ use }) { await use('browser_navigate', { url: '/' }); await use('browser_take_screenshot'); }`,
  );
  const project = judgedProject(['It looks nice.'], judge, { 'turns/1/files/server.cjs': COUNTER });

  const { code, cases } = await project.junit(['specs/x']);

  expect(code).toBe(1);
  expect(cases['semantic:C1'].failure).toContain('"visual": true');
  expect(project.report).toMatchObject({ exitCode: 4, ending: { kind: 'awaiting-approval' } });
  expect(fs.existsSync(/screenshot: (.*\.png)/.exec(project.report.ending.message)![1]!)).toBe(true);
  expect((await project.harness(['approve', project.runDirectory])).code).toBe(0);
});

test('the picture of a pass is not kept if its page shows a secret', async () => {
  const key = 'madeUpKey4815162342';
  const judge = `console.log('{ "passed": true, "summary": "fine", "issues": [] }');`;
  const project = judgedProject(['One.'], judge, { 'app/server.cjs': webApp({ '/': `<h1>Key ${key}</h1>` }) });
  project.env.SHOP_API_KEY = key;

  expect((await project.validateSemantic()).code).toBe(4);
  expect(project.report.ending.message).not.toContain('screenshot:');
});

test('a printed pass needs a person, unless the spec accepts it', async () => {
  const project = judgedProject(['One.'], `console.log('{ "passed": true, "summary": "fine", "issues": [] }');`);
  expect(await project.validateSemantic()).toMatchObject({
    code: 4,
    stdout: expect.stringMatching(/semantic:C1: One\.[^]*requireEvidence[^]*screenshot: .*\.png/),
  });

  project.write({ 'specs/x.yaml': `${project.read('specs/x.yaml')}\nsemantic: { requireEvidence: false }` });
  expect((await project.validateSemantic()).code).toBe(0);
});

test('data that the app writes while it is judged is a repair, and is not delivered', { tags: 'slow' }, async () => {
  const writes = "fs.appendFileSync('notes.json', '1'), fs.writeFileSync('seen.txt', 'later'), response.end('stored')";
  const server = webApp({ '/notes': { handler: `(_, response, fs = require('fs')) => (${writes})` } });
  const project = judgedProject(
    ['A note is stored.'],
    scriptedJudge(
      `async C1({ use }) { await use('verify_http', { path: '/notes', status: 200, bodyMatches: 'stored' }); }`,
    ),
    {
      'turns/1/files/server.cjs': server,
      'turns/1/files/seen.txt': 'first',
      'turns/2/files/server.cjs': server.replace("'notes.json'", "'a.log'").replace("'seen.txt'", "'b.log'"),
      'turns/2/files/.gitignore': '*.log',
    },
  );

  expect((await project.run()).code).toBe(0);
  expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(/notes\.json[^]*\.gitignore/);
  expect(project.artifact('workspace/seen.txt')).toBe('first');
  expect(fs.existsSync(project.path(project.runDirectory, 'workspace/notes.json'))).toBe(false);
});
