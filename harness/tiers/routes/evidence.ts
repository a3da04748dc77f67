import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Attachment } from '../../model/check.js';
import type { RouteResult } from '../../model/results.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { showsKey } from '../chain/exposure.js';
import type { TierContext } from '../tier.js';
import type { Tab } from './tab.js';
import { within } from './within.js';

export const EVIDENCE_MS = 10_000;

interface Failure {
  folder: string;
  artifacts: Smoke['artifacts'];
  /** Absent if the page hung or crashed. */
  seen: RouteResult | undefined;
}

/** Saves what the tab has to show of a visit that failed, and ends its trace. */
export async function keepEvidence(
  tab: Tab,
  { folder, artifacts, seen }: Failure,
  context: TierContext,
): Promise<Attachment[]> {
  await mkdir(folder, { recursive: true });
  const attachments: Attachment[] = [];
  const keep = async (name: string, file: string, write: (target: string) => Promise<unknown>): Promise<void> => {
    const target = path.join(folder, file);
    await within(EVIDENCE_MS, context.signal, write(target)).then(
      () => attachments.push({ name, path: target }),
      () => tab.spoil(),
    );
  };
  const errors = context.redactor.redact(seen?.consoleErrors.join('\n') ?? '');
  if (artifacts.consoleErrors && errors) await keep('console', 'console.log', (file) => writeFile(file, errors));
  if (artifacts.screenshots && seen && !(await mayShowKey(tab, context)))
    await keep('screenshot', 'screenshot.png', (file) => tab.page.screenshot({ path: file }));
  const endTrace = async (file: string): Promise<void> => {
    // An action is what puts a snapshot of the page into the trace.
    if (seen)
      await tab.page
        .locator('body')
        .isVisible()
        .catch(() => {});
    await tab.context.tracing.stop({ path: file });
  };
  if (artifacts.traces) await keep('trace', 'trace.zip', endTrace);
  return attachments;
}

/** A screenshot cannot be redacted. */
async function mayShowKey({ page }: Tab, { chain }: TierContext): Promise<boolean> {
  if (!chain) return false;
  const text = await page.ariaSnapshot({ mode: 'ai', timeout: EVIDENCE_MS }).catch(() => undefined);
  return text === undefined || showsKey(chain, text);
}
