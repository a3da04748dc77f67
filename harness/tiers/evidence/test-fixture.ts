import type { Browser, TestInfo } from '@playwright/test';
import { PageEvidence } from './page-evidence.js';

export const DIAGNOSTICS_ATTACHMENT = 'harness-diagnostics';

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
