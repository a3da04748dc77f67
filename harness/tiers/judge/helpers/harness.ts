import type { Page } from '@playwright/test';
import type { StepSupport } from '../steps/support.js';

/** There is none when Playwright runs the recording by itself. */
export function supportOf(page: Page): StepSupport | undefined {
  return Reflect.get(page.context(), Symbol.for('vitest-harness')) as StepSupport | undefined;
}

export function harnessOf(page: Page): StepSupport {
  const support = supportOf(page);
  if (support) return support;
  throw new Error("This needs the spec's users or mailbox. Run it with: harness validate-semantic SPEC --frozen");
}
