import { writeFileSync } from 'node:fs';
import type { Browser, TestInfo } from '@playwright/test';
import { PageEvidence } from './page-evidence.js';

export const DIAGNOSTICS_ATTACHMENT = 'harness-diagnostics';

/** For what is too large for the report, which the runner writes again after every test. */
export function attachJsonFile(info: TestInfo, name: string, value: unknown): void {
  const path = info.outputPath(`${name}.json`);
  writeFileSync(path, JSON.stringify(value));
  info.attachments.push({ name, path, contentType: 'application/json' });
}

/**
 * The user's files import Playwright's own `test`, so this stands in the configuration for an option that every browser
 * context reads. It gives that option its default, and watches the test's contexts.
 */
export async function watchingOption(
  { browser }: { browser: Browser },
  use: (value: boolean) => Promise<void>,
  info: TestInfo,
): Promise<void> {
  const evidence = new PageEvidence();
  const watch = evidence.watch.bind(evidence);
  browser.on('context', watch);
  await use(false);
  browser.off('context', watch);
  if (info.errors.length > 0)
    await info.attach(DIAGNOSTICS_ATTACHMENT, { body: JSON.stringify(await evidence.describe()) });
}
