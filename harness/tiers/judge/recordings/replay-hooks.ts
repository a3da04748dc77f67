import { expect, test } from '@playwright/test';
import { attachDiagnostics, attachJsonFile } from '../../../browser/runner/attach.js';
import { readJob } from '../../../browser/runner/job.js';
import { coverPages } from '../../../coverage/pages.js';
import { STEP_TIMEOUT_MS } from '../steps/step.js';
import { StepSupport } from '../steps/support.js';

/** Called at the end of each recording's copy: gives it the fresh start, the users and the mailbox that the judge had. */
export function prepareReplay(): void {
  const { app, replay, workers = 1 } = readJob();
  if (!app || !replay) throw new Error('The job is not a replay.');
  const ask = async <Answer>(query: Record<string, string>, body?: string): Promise<Answer> => {
    const response = await fetch(`${replay.supportUrl}?${new URLSearchParams(query)}`, { method: 'POST', body });
    if (!response.ok) throw new Error(await response.text());
    return response.json() as Promise<Answer>;
  };
  let support: StepSupport | undefined;
  let reset: Promise<unknown>;
  const covered: ReturnType<typeof coverPages>[] = [];
  // This hook asks for no page, so the reset runs while the next one's page opens.
  test.beforeEach(() => {
    support = undefined;
    (reset = workers > 1 ? Promise.resolve() : ask({ want: 'reset' })).catch(() => {});
  });
  test.beforeEach(async ({ page }) => {
    await reset;
    support = new StepSupport(page, {
      ...replay,
      origin: app.url,
      wallet: app.wallet,
      errorRules: app.errorRules,
      actionTimeoutMs: STEP_TIMEOUT_MS,
      session: (user) => ask({ want: 'session', user }),
      giveBack: (user, state) => ask({ want: 'give-back', user }, JSON.stringify(state)),
      mail: () => ask({ want: 'mail' }),
    });
    support.eachContext((context) => covered.push(coverPages(context, app)));
    await covered[0];
  });
  // The ledger is searched between these two times. The runner's own start is before the reset, and its end too early.
  const noteTime = (): Promise<void> => test.info().attach('harness-time', { body: new Date().toISOString() });
  test.beforeEach(noteTime);
  test.afterEach(noteTime);
  test.afterEach(async () => {
    const urls = [...(support?.pages.values() ?? [])].map((page) => page.url()).filter((url) => url !== 'about:blank');
    for (const url of urls) expect.soft(new URL(url).origin, 'the page stays on the app').toBe(app.url);
    const { current, first } = support ?? {};
    if (support) await attachDiagnostics(test.info(), support.observer, current);
    // The runner pictures only the visitor's page.
    if (test.info().errors.length > 0 && current && current !== first && replay.picturesUsers) {
      const path = test.info().outputPath('user.png');
      const wasTaken = await current.screenshot({ path, timeout: STEP_TIMEOUT_MS }).then(Boolean, () => false);
      if (wasTaken) await test.info().attach('screenshot', { path });
    }
    if (support?.steps.all.length === 0 && test.info().errors.length === 0)
      await support.steps.begin('ran a recording that does not describe its steps')(support.current, true);
    attachJsonFile(test.info(), 'steps', support?.steps.all ?? []);
    for (const save of await Promise.all(covered.splice(0))) await save();
    await support?.close();
  });
}
