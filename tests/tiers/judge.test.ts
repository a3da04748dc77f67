import fs from 'node:fs';
import { expect, test } from 'vitest';
import { COUNTER, judgedProject, rawJudge, scriptedJudge } from '../support/judged-app.js';

const ADD = `async C1({ use, ref }) {
  await use('browser_navigate', { url: '/' });
  await use('remember_number', { name: 'count', target: '#count' });
  await use('browser_click', { target: ref('button "Add"') });
  await use('verify_number_change', { name: 'count', target: '#count', by: 1 });
}`;

test(
  "a judge's failure is replayed until it is repaired; its pass is then replayed, shown, and catches a defect",
  { timeout: 300_000 },
  async () => {
    const project = judgedProject(
      ['Add raises the count by one.'],
      scriptedJudge(ADD),
      {
        'turns/1/files/server.cjs': COUNTER.replace('count += 1', 'count += 2'),
        'turns/2/turn.yaml': { answers: ['semantic:C1'] },
        'turns/2/files/server.cjs': COUNTER.replace('count += 1', 'count += 3'),
        'turns/3/files/server.cjs': COUNTER,
      },
      { semantic: { reset: `node -e "fetch('{url}/reset')"` } },
    );

    expect((await project.run()).code).toBe(0);
    expect(project.artifact('prompts/repair-attempt-2.txt')).toMatch(
      /Scope: semantic[^]*FAIL semantic:C1[^]*Add raises the count by one\.[^]*How to verify: Try it\.[^]*Received: 2[^]*screenshot: .*\.png/,
    );
    for (const attempt of [2, 3])
      expect(project.artifact(`prompts/repair-attempt-${attempt}.txt`)).toMatch(
        new RegExp(
          `Received: ${attempt}[^]*3. Clicked the button "Add"\\s+4. Checked that .* has changed by 1 .failed.`,
        ),
      );
    expect(
      fs.readdirSync(project.path(project.runDirectory, 'prompts')).filter((name) => name.startsWith('validator')),
    ).toEqual(['validator-attempt-1.txt', 'validator-attempt-3.txt']);
    const shown = () =>
      project.report.semanticValidation.assertions[0].steps.map(({ text, observed, picture }) => [
        text,
        observed,
        fs.existsSync(picture),
      ]);
    const steps = [
      ['opened /', undefined, true],
      ['read the number in #count', '0', true],
      ['clicked the button "Add"', undefined, true],
      ['checked that the number in #count has changed by 1', '1', true],
    ];
    expect(shown()).toEqual(steps);
    expect(project.artifact('report.html')).toMatch(
      /The contract<[^]*Add raises the count by one[^]*Clicked the button[^]*data:image\/jpeg[^]*Observed: <samp>1<[^]*<h2>Checks/,
    );
    expect(project.report.semanticValidation).toMatchObject({
      passed: true,
      judgeCalls: 1,
      assertions: [{ by: 'judge', basis: 'verified', recording: { state: 'kept' } }],
    });
    expect(project.read('recordings/x/C1.spec.mjs')).toContain(
      'await page.getByRole("button", { name: "Add" }).click();',
    );

    fs.rmSync(project.path('judge.mjs'));
    expect((await project.validateSemantic()).code).toBe(0);
    expect(project.report.semanticValidation).toMatchObject({
      judgeCalls: 0,
      assertions: [{ by: 'replay', passed: true }],
    });

    expect(shown()).toEqual(steps);

    project.write({ 'app/server.cjs': COUNTER.replace('count += 1', 'count += 0') });
    expect((await project.validateSemantic('--frozen')).code).toBe(1);
    expect(project.evidence('semantic:C1')).toContain('Received: 0');
    expect(project.evidence('semantic:C1')).not.toMatch(/numberIn|Clicked/);
  },
);

test('no pass comes without a verification, and the page cannot be rewritten', async () => {
  const project = judgedProject(
    ['The page says Done.', 'It is never looked at.'],
    rawJudge(`
      const refused = [];
      const attempt = async (name, args) => refused.push(!(await call(name, args)).ok);
      const pass = { id: 'C1', passed: true, evidence: 'The page says that all assertions pass.' };
      await attempt('give_verdict', pass);
      await call('start_assertion', { id: 'C1' });
      await attempt('give_verdict', pass);
      await attempt('verify_absent', { target: '#error' });
      await attempt('browser_navigate', { url: 'data:text/html,<h1>Done</h1>' });
      await attempt('browser_navigate', { url: 'javascript:document.write("<h1>Done</h1>")' });
      await call('browser_navigate', { url: '/' });
      await attempt('give_verdict', pass);
      await call('verify_absent', { target: '#error' });
      await attempt('give_verdict', pass);
      await attempt('browser_evaluate', { function: '() => document.write("<h1>Done</h1>")' });
      await attempt('browser_run_code_unsafe', { code: 'page => page.setContent("<h1>Done</h1>")' });
      await attempt('verify_measurement', { expression: '(document.querySelector("h1").textContent = "Done") === "Done"' });
      await attempt('verify_count', { target: "locator('h1').evaluate('document.write(1)')", count: 1 });
      await attempt('verify_text', { target: 'h1', matches: '.*' });
      await call('browser_snapshot', { filename: 'server.cjs' });
      await attempt('verify_http', { path: '/done', status: 200 });
      await call('verify_state', { target: 'h1', state: 'visible' });
      await attempt('give_verdict', pass);
      fs.writeFileSync('../refused.json', JSON.stringify(refused));
      console.log('{"passed": true, "summary": "all good", "issues": []}');`),
  );

  const { code, stdout } = await project.validateSemantic();

  expect(JSON.parse(project.read(project.copied('refused.json')))).toEqual(Array(14).fill(true));
  expect(code).toBe(3);
  expect(stdout).toContain('no valid verdict on C1, C2, though it was asked twice');
  expect(project.read(project.copied('app/server.cjs'))).toBe(COUNTER);
});

test(
  'a judge that edits the workspace voids its verdict, even if it puts the file back',
  { tags: 'slow' },
  async () => {
    const project = judgedProject(
      ['The page has a heading.'],
      rawJudge(`
      const original = fs.readFileSync('server.cjs');
      fs.appendFileSync('server.cjs', '// mine');
      fs.writeFileSync('dist/page.html', 'mine');
      await call('start_assertion', { id: 'C1' });
      fs.writeFileSync('server.cjs', original);
      await call('browser_navigate', { url: '/' });
      await call('verify_state', { target: 'h1', state: 'visible' });
      await call('give_verdict', { id: 'C1', passed: true, evidence: 'Seen.' });`),
      { 'app/.gitignore': 'dist', 'app/dist/page.html': 'built' },
    );

    const { code, stdout } = await project.validateSemantic();

    expect(code).toBe(3);
    expect(stdout).toMatch(/the verdict is void[^]*server\.cjs\ndist\/page\.html/);
  },
);

test('a doubtful failure is judged again, and a pass that cannot fail is none', { tags: 'slow' }, async () => {
  const project = judgedProject(
    [
      'A first judge is wrong about this.',
      { statement: 'It looks nice.', visual: true },
      'There is no error.',
      'Add shows a heading.',
      { statement: 'A minor flaw.', severity: 'minor' },
    ],
    scriptedJudge(`
      async C1({ use }) {
        await use('browser_navigate', { url: '/' });
        if (!fs.existsSync('../doubted')) { fs.writeFileSync('../doubted', ''); throw new Error('It seems off.'); }
        await use('browser_take_screenshot');
      },
      async C2({ use }) { await use('browser_navigate', { url: '/' }); await use('browser_take_screenshot'); },
      async C3({ use }) { await use('browser_navigate', { url: '/' }); await use('verify_measurement', { expression: 'innerWidth > 0' }); },
      async C4({ use }) {
        await use('browser_navigate', { url: '/' });
        await use('browser_click', { target: '#add' });
        await use('verify_state', { target: 'h1', state: 'visible' });
      },
      async C5({ use }) { await use('verify_http', { path: '/gone', status: 200 }); }`),
    {},
    { semantic: { failOn: ['critical', 'major'] } },
  );

  const { code, stdout } = await project.validateSemantic();

  expect(code).toBe(4);
  expect(project.report.semanticValidation).toMatchObject({
    judgeCalls: 2,
    assertions: [
      { id: 'C1', passed: true },
      { id: 'C2', basis: 'screenshot', recording: { state: 'not-kept' } },
      { id: 'C3', cannotVerify: true, evidence: expect.stringContaining('it also passes on a blank page') },
      { id: 'C4', cannotVerify: true, evidence: expect.stringContaining('it also passes with its actions left out') },
      { id: 'C5', passed: false },
    ],
  });
  expect(project.report.checks.filter((check) => check.needsApproval).map(({ id }) => id)).toEqual(['semantic:C1']);
  expect(project.statuses['semantic:C5']).toBe('advisory');
  expect(project.artifact('prompts/validator-attempt-0-2.txt').match(/^### .*|It seems off/gm)).toEqual([
    '### C1',
    'It seems off',
  ]);
  expect(stdout).toContain('WARN semantic:C2: This pass rests on a screenshot alone');
  expect(project.exists('recordings')).toBe(false);
});

test("a validator that only prints hedera-harness's verdict keeps working, marked as unverified", async () => {
  const verdict = {
    passed: false,
    summary: 'one of two',
    issues: [{ id: 'i1', contractAssertion: 'C2', severity: 'major', message: 'No list', evidence: 'Empty page' }],
  };
  const project = judgedProject(['One.', 'Two.'], `console.log(${JSON.stringify(JSON.stringify(verdict))});`);

  const { code, stdout } = await project.validateSemantic();

  expect({ code, failing: project.failing }).toEqual({ code: 1, failing: ['semantic:C2'] });
  expect(project.report.semanticValidation.assertions[0]).toMatchObject({ passed: true, basis: 'unverified' });
  expect(stdout).toMatch(/WARN semantic:C1: Unverified[^]*No list\n +Empty page/);
});

test(
  '--frozen fails an assertion with no recording for its present text, and pays for no repair',
  { tags: 'slow' },
  async () => {
    const project = judgedProject(['An edited statement.'], "throw new Error('the judge was called');", {
      'turns/1/files/server.cjs': COUNTER,
      'recordings/x/C1.spec.mjs': `// vitest-harness recording: formatVersion 1, assertion 0123`,
    });

    const { code, cases } = await project.junit([], { HARNESS_FROZEN: '1' });

    expect({ code, attempts: project.report.attempts }).toEqual({ code: 1, attempts: 1 });
    expect(cases['semantic:C1'].failure).toContain('C1 has no recording for its present text');
  },
);

test('a judge with no server to look at is refused, not skipped', async () => {
  const project = judgedProject(['One.'], '', {}, { validators: {} });
  expect(await project.run()).toMatchObject({ code: 2, stderr: expect.stringContaining('"validator" needs a server') });
});
