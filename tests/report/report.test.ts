import fs from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { chromium, type Page } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Redactor } from '../../harness/system/redactor.js';
import { Activity } from '../../harness/loop/agent/activity.js';
import { matrixPage } from '../../harness/report/html/matrix-page.js';
import { matrixSummaryOf } from '../../harness/report/matrix-summary.js';
import { NOTHING_USED } from '../../harness/model/usage.js';
import { findChromium } from '../../harness/tiers/routes/chromium.js';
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
    'seed/server.cjs': webApp({ '/': `${FILLER}<script>console.error(${JSON.stringify(HOSTILE)})</script>` }),
    'smoke.yaml': { server: { command: 'node server.cjs' }, routes: [{ name: 'home', path: '/' }] },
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

  fs.renameSync(stdout.trim(), project.path('alone.html'));
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(project.path('alone.html')).href);

  expect(await page.locator('main > :first-child').innerText()).toMatch(
    /^Failed x\s+2 of \d+ checks failed[^]*a does not exist/,
  );
  const cellsOf = (id: string) => page.getByRole('row', { name: id }).getByRole('cell').allTextContents();
  expect(await cellsOf('required-file:a')).toEqual(['✓passed', '✕failed broke']);
  expect(await cellsOf('required-file:b')).toEqual(['✕failed', '✓passed fixed']);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await page.locator(':target').innerText()).toContain('a does not exist');
  await page.locator('summary', { hasText: 'Diff' }).first().press('Enter');
  expect(await page.locator('.line.added').first().innerText()).toBe(`+${HOSTILE}`);

  await expectUsable();
  for (const place of ['.activity', '.finding', 'details:has-text("Prompt")']) {
    expect((await page.locator(place).allInnerTexts()).join()).toContain(HOSTILE);
  }
  await page.locator('img').first().scrollIntoViewIfNeeded();
  await expect.poll(() => page.evaluate('document.images[0].naturalWidth')).toBeGreaterThan(100);
  expect(await page.getByRole('link', { name: 'Download the trace' }).getAttribute('href')).toMatch(
    /^data:application\/zip;base64,UEs/,
  );
  expect(requests.filter((url) => !url.startsWith('data:'))).toHaveLength(1);

  // The page can be made again from a run that has moved.
  fs.renameSync(project.runDirectory, project.path('moved'));
  await project.harness(['report', 'moved', '--no-open']);
  expect(project.read('moved/report.html')).toMatch(/# Build: x[^]*data:image\//);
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
      usage: { ...NOTHING_USED, inputTokens: 1000 * trial.number },
      durationMs: 9000 * trial.number,
      models: [HOSTILE],
      modelsAsked: [],
      failedAtTheEnd: isGreen ? [] : [HOSTILE],
      failedOnTheWay: [HOSTILE],
      seedCommit: null,
      runDirectory: '',
    };
  });
  await page.setContent(matrixPage(matrixSummaryOf('x', trials, results), []));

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
