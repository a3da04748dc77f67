import { writeFile } from 'node:fs/promises';
import { expect, test } from '@playwright/test';
import { failed } from '../../spec/check.js';
import { gradeRoute } from './grade.js';
import { readPlaywrightJob, VISIT_ATTACHMENT } from './playwright-job.js';
import { visitRoute } from './visit.js';

const { app } = readPlaywrightJob();

if (app) {
  const { smoke, url } = app;
  for (const route of new Map(smoke.routes.map((entry) => [entry.name, entry])).values()) {
    test(route.name, async ({ context }, testInfo) => {
      const sight = await visitRoute(context, url, route, smoke);
      const visit = gradeRoute(sight, route, smoke);
      if (smoke.artifacts.consoleErrors && visit.route.consoleErrors.length > 0) {
        const file = testInfo.outputPath('console.log');
        await writeFile(file, visit.route.consoleErrors.join('\n'));
        testInfo.attachments.push({ name: 'console', path: file, contentType: 'text/plain' });
      }
      await testInfo.attach(VISIT_ATTACHMENT, { body: JSON.stringify(visit), contentType: 'application/json' });
      // Failing here is what makes Playwright keep the screenshot and the trace.
      expect(visit.outcomes.filter(failed).map(({ id }) => id)).toEqual([]);
    });
  }
}
