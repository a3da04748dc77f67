// Playwright's `test`, with fixtures that observe each test's pages.
import { test as base } from '@playwright/test';
import { coverPages } from '../../coverage/pages.js';
import { Observer } from '../observer/observer.js';
import { attachDiagnostics } from './attach.js';
import { readJob } from './job.js';

export const test = base.extend<{ harnessObserver: void }>({
  context: [
    async ({ context }, use) => {
      const saveCoverage = await coverPages(context, readJob().app!);
      await use(context);
      await saveCoverage();
    },
    { scope: 'test', box: true },
  ],
  harnessObserver: [
    async ({ browser }, use, info) => {
      const observer = new Observer(readJob().app?.errorRules);
      const watch = observer.watch.bind(observer);
      browser.on('context', watch);
      await use();
      browser.off('context', watch);
      await attachDiagnostics(info, observer);
    },
    { auto: true, box: true },
  ],
});
