// Runs the example, and makes the README's two pictures from what it printed and from its report.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { findChromium } from '../dist/harness/browser/chromium.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const run = spawnSync(process.execPath, ['dist/harness/cli/main.js', 'run', 'specs/transfer.yaml'], {
  encoding: 'utf8',
});
if (run.status !== 0) throw new Error(run.stdout + run.stderr);

// A terminal redraws the other lines in place, so only these stay on its screen.
const notes = run.stderr.split('\n').filter((line) => / checks pass/.test(line));
const screen = ['$ npm start', ...notes, run.stdout].join('\n').replaceAll(`${process.cwd()}/`, '');

const browser = await chromium.launch({ executablePath: await findChromium(process.env) });
const page = await browser.newPage({ viewport: { width: 1000, height: 620 }, deviceScaleFactor: 1.5 });
mkdirSync('docs/pictures', { recursive: true });
await page.setContent(
  '<pre style="margin:0;padding:20px;white-space:pre-wrap;font:14px/1.5 monospace;background:#16191d;color:#e7e9ec">',
);
await page.locator('pre').evaluate((pre, text) => (pre.textContent = text.trim()), screen);
await page.locator('pre').screenshot({ path: 'docs/pictures/run.png' });
await page.goto(pathToFileURL(/^ +report +(.+)$/m.exec(run.stdout)[1]).href);
await page.screenshot({ path: 'docs/pictures/report.png' });
await browser.close();
