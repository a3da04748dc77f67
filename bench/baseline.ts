// What anyone would write in ten minutes: the commands in order, the server, and the routes on one page, unsettled.
import { execSync, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { answers, freePort } from '../harness/system/ports.js';
import { COMMANDS, routePaths, SERVER } from './app.js';

const cwd = process.argv[2];
const startedAt = performance.now();
for (const { command } of COMMANDS) execSync(command, { cwd, stdio: 'ignore' });
console.log(performance.now() - startedAt);

const port = await freePort();
const server = spawn(SERVER.replace('{port}', String(port)), { cwd, shell: true, stdio: 'ignore', detached: true });
try {
  while (!(await answers('localhost', port)) && server.exitCode === null) await sleep(20);
  const { chromium } = await import('@playwright/test');
  const browser = await chromium.launch({ executablePath: process.env.HARNESS_CHROMIUM });
  const page = await browser.newPage();
  for (const route of routePaths(10)) {
    await page.goto(`http://localhost:${port}${route}`, { waitUntil: 'domcontentloaded' });
    await page.innerText('body');
  }
  await browser.close();
} finally {
  process.kill(-server.pid!);
}
