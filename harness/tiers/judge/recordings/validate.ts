import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import type { Assertion } from '../../../spec/schemas/contract.js';
import { messageOf } from '../../../system/abort.js';
import { oneLine } from '../../../system/text.js';
import { newUniqueValue, type AppUnderTest } from '../app-under-test.js';
import { replayCode, stepRunner, type Step } from '../steps/step.js';

/** Nothing arrives late on a blank page. */
const BLANK_TIMEOUT_MS = 250;

/** Why these steps should not be replayed in place of the judge, if there is a reason. */
export async function validateRecording(
  steps: Step[],
  app: AppUnderTest,
  assertion: Assertion,
): Promise<string | undefined> {
  const passive = steps.filter(({ kind }) => kind !== 'action');
  const { folder } = app.context.tree;
  const checks = steps.filter(({ kind }) => kind !== 'action' && kind !== 'reading');
  if (await passesOnBlankPage(checks, app)) return 'it also passes on a blank page';
  for (const time of ['first', 'second']) {
    const error = await firstError(steps, await app.freshPage(assertion), folder);
    if (error !== undefined) return `it failed on its ${time} replay (${error}); it may need "semantic.reset"`;
  }
  if (
    passive.length < steps.length &&
    (await firstError(passive, await app.freshPage(assertion), folder)) === undefined
  ) {
    return 'it also passes with its actions left out';
  }
  return undefined;
}

async function passesOnBlankPage(steps: Step[], app: AppUnderTest): Promise<boolean> {
  const server = http.createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<!doctype html>'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const page = await app.pageFor(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    return (await firstError(steps, page, '/dev/null', BLANK_TIMEOUT_MS)) === undefined;
  } finally {
    server.close().closeAllConnections();
  }
}

async function firstError(steps: Step[], page: Page, appDir: string, timeoutMs?: number): Promise<string | undefined> {
  try {
    const run = await stepRunner(page, newUniqueValue(), appDir, timeoutMs);
    for (const step of steps) await run(replayCode(step));
    return undefined;
  } catch (error) {
    return oneLine(messageOf(error), 300);
  } finally {
    await page.context().close();
  }
}
