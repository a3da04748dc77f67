import path from 'node:path';
import type { Page } from '@playwright/test';
import { slug } from '../../../system/text.js';
import { STEP_TIMEOUT_MS } from '../steps/step.js';
import type { AssertionSession } from './assertion-session.js';

/** A picture cannot be masked, so none is taken of a page that shows the key, or that cannot be read. */
export async function allowsScreenshot({ app, page }: AssertionSession): Promise<boolean> {
  const { wallet } = app.context;
  return !wallet || isSafe(page, (text) => !wallet.isShownIn(text));
}

/** Whether a page is on the app, and shows no secret. */
export async function mayPicture(page: Page, { app }: AssertionSession): Promise<boolean> {
  const { redactor, wallet } = app.context;
  if (!page.url().startsWith(`${app.origin}/`)) return false;
  return isSafe(page, (text) => redactor.redact(text) === text && !wallet?.isShownIn(text));
}

/** It goes into the report, whatever the verdict. */
export async function saveScreenshot(session: AssertionSession): Promise<string | undefined> {
  const { app, assertion, code, page } = session;
  const file = path.join(app.context.logs, 'judge', `${slug(assertion.id)}-${code.unique}.png`);
  if (!(await mayPicture(page, session))) return undefined;
  return (await page.screenshot({ path: file }).catch(() => undefined)) && file;
}

function isSafe(page: Page, accepts: (text: string) => boolean): Promise<boolean> {
  const snapshot = page.locator(':root').ariaSnapshot({ timeout: STEP_TIMEOUT_MS });
  return snapshot.then(accepts).catch(() => false);
}
