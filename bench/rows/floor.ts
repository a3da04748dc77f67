// The least that a row could take: only the app's own work, side by side, in a browser that is already open.
import { spawn } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from '@playwright/test';
import { answers, freePort } from '../../harness/system/ports.js';
import { COMMANDS, INSTALL, routePaths, SERVER } from '../app.js';
import type { Figure, Row } from '../figure.js';
import type { BenchProject } from '../project.js';
import { timeBaseline } from '../time-baseline.js';

export const floorRow: Row = {
  name: 'floor',
  async measure(project): Promise<Figure[]> {
    const { wholeMs: reference } = await timeBaseline(project);
    // Loaded late, since a child's peak memory on Linux starts at that of this process.
    const { chromium } = await import('@playwright/test');
    const browser = await chromium.launch({ executablePath: project.env.HARNESS_CHROMIUM });
    try {
      const { ms: install } = await project.shell(`cd app; ${INSTALL}`);
      const first = install + (await timeChecks(project, browser, 10));
      const again = await timeChecks(project, browser, 10);
      const oneRoute = await timeChecks(project, browser, 1);
      return [
        { work: 'Floor: a first validation', value: first, reference, unit: 'ms' },
        { work: 'Floor: all checks but the install', value: again, reference, unit: 'ms' },
        { work: 'Floor: to the first route', value: oneRoute, reference, unit: 'ms' },
      ];
    } finally {
      await browser.close();
    }
  },
};

/** Until the routes have shown their text, with no settling or clearing. All ten also wait for the commands. */
async function timeChecks(project: BenchProject, browser: Browser, routes: number): Promise<number> {
  const page = await browser.newPage();
  const port = await freePort();
  const startedAt = performance.now();
  const others = routes > 1 ? COMMANDS.filter(({ command }) => command !== INSTALL) : [];
  const commands = Promise.all(others.map(({ command }) => project.shell(`cd app; ${command}`)));
  const options = { cwd: path.join(project.root, 'app'), shell: true, stdio: 'ignore', detached: true } as const;
  const server = spawn(SERVER.replace('{port}', String(port)), options);
  try {
    while (!(await answers('localhost', port)) && server.exitCode === null) await sleep(20);
    for (const route of routePaths(routes)) {
      await page.goto(`http://localhost:${port}${route}`, { waitUntil: 'domcontentloaded' });
      await page.waitForFunction(() => document.body.innerText.includes('Page'));
    }
    await commands;
    return performance.now() - startedAt;
  } finally {
    process.kill(-server.pid!);
    await page.close();
  }
}
