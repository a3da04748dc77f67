/** @module-tag slow */
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { chromium, type Page } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Redactor } from '../../harness/system/redactor.js';
import { Activity } from '../../harness/loop/agent/activity.js';
import { matrixPage } from '../../harness/report/html/matrix-page.js';
import { matrixSummaryOf } from '../../harness/report/matrix-summary.js';
import { runPage } from '../../harness/report/html/run-page.js';
import { reportOf } from '../../harness/report/report.js';
import { EMPTY_PLAN } from '../../harness/store/plan.js';
import { stateOf } from '../../harness/store/reduce.js';
import { NOTHING_USED } from '../../harness/model/usage.js';
import { findChromium } from '../../harness/browser/chromium.js';
import { Project, shellAgent, spec } from '../support/project.js';
import { FILLER, webApp } from '../support/web-app.js';

const HOSTILE = '</pre><img src=x onerror=alert(1)><h1>pwned</h1>';
const AXE = fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

let page: Page;
beforeAll(async () => {
  const browser = await chromium.launch({ executablePath: await findChromium(process.env) });
  page = await browser.newPage({ viewport: { width: 360, height: 740 } });
}, 120_000);
afterAll(() => page.context().browser()?.close());

/** With everything unfolded, on a phone, in both colour schemes. */
async function expectUsable() {
  await page.evaluate(`document.querySelectorAll('details').forEach((each) => (each.open = true)); ${AXE}`);
  const backgrounds = new Set();
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    const violations = await page.evaluate(
      'axe.run().then((result) => result.violations.map((each) => [each.id, each.nodes[0].html]))',
    );
    expect(violations).toEqual([]);
  }
  expect(backgrounds.size).toBe(2);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  expect(await page.locator('h1').count()).toBe(1);
}

test('the report stands alone, shows fixes and regressions, and keeps text as text', async () => {
  const agent = `echo '${HOSTILE}'; if [ -f a ]; then mv a b; echo "$MY_TOKEN"; else echo '${HOSTILE}' > a; fi
    echo forged >> "\${GITHUB_STEP_SUMMARY:-/dev/null}"`;
  const project = new Project({
    'prd.md': HOSTILE,
    'specs/x.yaml': spec({
      generator: shellAgent(agent),
      maxAttempts: 2,
      retryFailures: false,
      requiredFiles: ['a', 'b'],
      validators: { playwright: 'smoke.yaml' },
    }),
    'seed/server.cjs': webApp({
      '/': `${FILLER}<script>console.error(${JSON.stringify(HOSTILE)})</script>`,
      '/key': `${FILLER}<input id="key" aria-label="Key"><script>key.placeholder = 'hunter2-'.repeat(2)</script>`,
    }),
    'smoke.yaml': {
      server: { command: 'node server.cjs' },
      routes: [
        { name: 'home', path: '/' },
        { name: 'key', path: '/key' },
      ],
    },
    'browser.sh': '#!/bin/sh\necho "$1" > opened',
  });
  await project.run({ MY_TOKEN: 'hunter2-hunter2', GITHUB_STEP_SUMMARY: project.path('summary.md') });
  const { stdout } = await project.harness(['report'], { BROWSER: project.path('browser.sh') });
  await expect.poll(() => project.exists('opened') && project.read('opened'), { timeout: 10_000 }).toBe(stdout);

  expect(project.read('summary.md')).toMatch(
    /^## Failed: x\n\n2 of \d+ checks failed after 2 attempts[^]*\n {4}.*<\/pre>/,
  );
  expect(project.read('summary.md')).not.toContain('forged');
  expect(project.artifact('report.html')).not.toContain('hunter2');
  expect(project.report.validation.playwrightGate.routes.map(({ picture }) => Boolean(picture))).toEqual([true, false]);

  fs.symlinkSync(project.path('prd.md'), project.path(project.runDirectory, 'prompts/link'));
  fs.writeFileSync(project.path(project.runDirectory, 'logs/unmasked.log'), '');
  expect(await project.harness(['report', '--bundle', 'all.zip'])).toMatchObject({ code: 0 });
  const bundled = fs.readFileSync(project.path('all.zip'), 'latin1');
  expect(bundled).toMatch(/^PK(?=[^]*report\.html)(?=[^]*logs\/attempt-1\/routes\/1-home\/screenshot\.png)/);
  expect(bundled).not.toMatch(/workspace\/|history\.git|prompts\/link|unmasked|trace\.zip/);
  expect((await project.harness(['report', '--bundle', 'prd.md'])).code).toBe(2);

  fs.renameSync(stdout.trim(), project.path('alone.html'));
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(project.path('alone.html')).href);

  expect(await page.locator('main > :first-child').innerText()).toMatch(
    /^Failed x\s+2 of \d+ checks failed[^]*a does not exist[^]*had 1 error[^]*pwned/,
  );
  const cellsOf = (id: string) => page.getByRole('row', { name: id }).getByRole('cell').allTextContents();
  expect(await cellsOf('required-file:a')).toEqual(['✓passed', '✕failed broke']);
  expect(await cellsOf('required-file:b')).toEqual(['✕failed', '✓passed fixed']);
  expect(await page.getByRole('link', { name: 'fixed' }).getAttribute('href')).toBe('#attempt-2');

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await page.locator(':target').innerText()).toContain('a does not exist');
  await page.locator('summary', { hasText: 'Diff' }).first().press('Enter');
  expect(await page.locator('.line.added').first().innerText()).toBe(`+${HOSTILE}`);

  const deadLinks = await page.$$eval('a:not([download])', (links) =>
    links.map((link) => link.getAttribute('href')).filter((href) => !document.getElementById(href.slice(1))),
  );
  expect(deadLinks).toEqual([]);
  expect(await page.locator('.grid td:not(:has(a))').count()).toBe(0);
  const width = () => page.locator('#routes img').evaluate((image) => image.clientWidth);
  await page.locator('#routes button').press('Enter');
  // It fits the screen, so that a phone does not open on its empty margin.
  expect(await page.locator('#routes button').boundingBox()).toMatchObject({ width: 360, height: 740 });
  expect(await width()).toBeLessThan(360);
  await page.mouse.click(180, 370);
  expect(await page.locator(':popover-open').count()).toBe(0);
  await page.locator('#routes img').click();
  expect(await page.locator(':popover-open').count()).toBe(1);
  await page.keyboard.press('Escape');
  expect(await page.locator(':popover-open').count()).toBe(0);

  await expectUsable();
  for (const place of ['.activity', '.finding', 'details:has-text("Prompt")']) {
    expect((await page.locator(place).allInnerTexts()).join()).toContain(HOSTILE);
  }
  await page.locator('img').first().scrollIntoViewIfNeeded();
  await expect.poll(() => page.evaluate('document.images[0].naturalWidth')).toBeGreaterThan(100);
  expect(await page.getByText(/^trace: logs.*trace\.zip$/).count()).toBeGreaterThan(0);
  expect(requests.filter((url) => !url.startsWith('data:'))).toHaveLength(1);

  // The page can be made again from a run that has moved.
  fs.renameSync(project.runDirectory, project.path('moved'));
  await project.harness(['report', 'moved', '--no-open']);
  expect(project.read('moved/report.html')).toMatch(/# Build: x[^]*data:image\//);
});

/** The page of a run whose attempts each leave these outcomes, and that has begun one more turn. */
function pageAfter(attempts: number, outcomes: object[], artifacts: object = {}, semantic?: object) {
  const key = { formatVersion: 1, at: new Date().toISOString(), spec: 'x', trial: 1, increment: 1, cycle: 1 };
  const plan = {
    ...EMPTY_PLAN,
    checkIds: outcomes.map(({ id }) => id),
    statements: { 'semantic:C1': 'It adds up.' },
    pluginTiers: { 'chain:C1': 'chain' },
  };
  const activity = Array.from({ length: 300 }, () => ({ atMs: 0, kind: 'text', text: '<>'.repeat(150) }));
  const turn = (attempt: number) => [
    { attempt, type: 'turn-started', promptFile: 'prompt' },
    { attempt, type: 'turn-finished', commit: 'abc', files: [], durationMs: 1, activity },
  ];
  const events = [
    { ...plan, type: 'run-started', inProject: [] },
    { type: 'increment-started', file: 'prd.md', prd: '' },
    ...Array.from({ length: attempts }, (_, index) => [
      ...turn(index + 1),
      { attempt: index + 1, type: 'checked', durationMs: 1, validation: { outcomes, commandResults: [], semantic } },
    ]).flat(),
    ...turn(attempts + 1),
  ];
  const state = stateOf(events.map((event) => ({ ...key, attempt: 0, ...event })) as never);
  const report = reportOf(state, { ...key, ending: { kind: 'infrastructure' } } as never);
  return runPage(state, report, {
    prompts: new Map(),
    diffs: new Map(),
    files: new Map(),
    isAlive: true,
    ...artifacts,
  });
}

test('a trial under way says so, with its last checks, and keeps apart those that never ran', async () => {
  const outcomes = Array.from({ length: 20 }, (_, index) => ({ id: `file:${index}`, status: 'pass', durationMs: 1 }));
  await page.setContent(pageAfter(1, [...outcomes, { id: 'semantic:C1', status: 'not-run' }], { trial: 'fast-2' }));

  expect(await page.locator('main').innerText()).toMatch(
    /^All trials\s+Running x, trial fast-2\s+It has no verdict yet.\s+Checks\s+20 of 21 attempt 1[^]*20 checks that never failed\s+1 check that never ran/,
  );
  expect(await page.locator('th:has-text("semantic:C1")').textContent()).toContain('It adds up.');
});

test('an assertion that the ledger refutes is not shown as passed', async () => {
  const outcomes = [
    { id: 'semantic:C1', status: 'pass' },
    { id: 'chain:C1', status: 'fail', message: 'No transfer was made.' },
  ];
  const assertions = [{ id: 'C1', by: 'replay', passed: true, verifications: [] }];
  await page.setContent(pageAfter(1, outcomes, {}, { assertions }));

  expect(await page.locator('#contract .finding').innerText()).toMatch(/^failed C1 It adds up[^]*No transfer was made/);
});

test('21 noisy attempts make a page of under 5 MB that has the last evidence whole', () => {
  const noise = (bytes: number) => '<noise> & more\n'.repeat(bytes / 15);
  const outcomes = Array.from({ length: 12 }, (_, index) => ({
    id: `c:${index}`,
    status: 'fail',
    details: noise(19_000),
  }));
  const texts = { prompts: new Map([['prompt', noise(200_000)]]), diffs: new Map([['abc', noise(200_000)]]) };

  const html = pageAfter(21, outcomes, texts);

  expect(Buffer.byteLength(html)).toBeLessThan(5_000_000);
  expect(html).toContain(noise(19_000).replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`));
});

test("a matrix's page plots each cell", async () => {
  const trials = ['a', 'b'].flatMap((cell) =>
    [1, 2, 3, 4].map((number) => ({ name: `${cell}-${number}`, cell, number })),
  );
  const results = trials.map((trial) => {
    const isGreen = trial.cell === 'a' || trial.number === 1;
    return {
      ...trial,
      ending: { kind: isGreen ? ('passed' as const) : ('failed' as const) },
      attempts: trial.number,
      usage: { ...NOTHING_USED, inputTokens: 1000 * trial.number, costUsd: null },
      durationMs: 9000 * trial.number,
      models: [HOSTILE],
      modelsAsked: [],
      failedAtTheEnd: isGreen ? [] : [HOSTILE],
      failedOnTheWay: [HOSTILE],
      seedCommit: null,
      runDirectory: '',
    };
  });
  await page.setContent(matrixPage(matrixSummaryOf('x', trials, results), ['a-1']));

  expect(await page.getByRole('link', { name: 'a-1' }).getAttribute('href')).toBe('./a-1/report.html');
  expect(await page.locator('#cells table').innerText()).not.toContain('cost');

  await expectUsable();
  const dots = await page.locator('#cells .dot').evaluateAll((all) => all.map((dot) => dot.style.left));
  expect(dots).toEqual(['100%', '25%']);
  expect(await page.locator('#failing tbody tr').last().innerText()).toContain('3 of 4');
});

test("a long turn's activity keeps its start and its end, in order", () => {
  const activity = new Activity();
  for (let n = 1; n <= 1001; n++) activity.observe({ type: 'text', text: String(n) });
  const texts = activity.entries(new Redactor()).map(({ text }) => text);
  expect([texts.length, ...texts.slice(149, 153), texts.at(-1)]).toEqual([
    301,
    '150',
    '[701 more are in the log]',
    '852',
    '853',
    '1001',
  ]);
});
