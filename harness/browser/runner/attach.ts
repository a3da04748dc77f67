import { writeFileSync } from 'node:fs';
import type { Page, TestInfo } from '@playwright/test';
import { diagnose } from '../diagnostics.js';
import type { Observer } from '../observer/observer.js';

export const DIAGNOSTICS_ATTACHMENT = 'harness-diagnostics';

/** For what is too large for the report, which the runner writes again after every test. */
export function attachJsonFile(info: TestInfo, name: string, value: unknown): void {
  const path = info.outputPath(`${name}.json`);
  writeFileSync(path, JSON.stringify(value));
  info.attachments.push({ name, path, contentType: 'application/json' });
}

/** Does nothing unless the test has failed. */
export async function attachDiagnostics(info: TestInfo, observer: Observer, page?: Page): Promise<void> {
  if (info.errors.length > 0)
    await info.attach(DIAGNOSTICS_ATTACHMENT, { body: JSON.stringify(await diagnose(observer, page)) });
}
