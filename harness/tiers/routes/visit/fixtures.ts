import { test as base } from '@playwright/test';
import { readJob } from '../../../browser/runner/job.js';
import { connectTo } from '../../../system/channel.js';
import type { VisitAnswer, VisitOrder } from './order.js';
import { ReusedPage } from './reused-page.js';

/** After so long with no order, a pass has probably ended, and the next one will want a new page. */
const IDLE_MS = 300;

/** The test sets `answer`. It is sent once the page has been left, so that nothing of it reaches a later check. */
export interface Errand {
  order: VisitOrder;
  onQuiet?: () => void;
  answer?: VisitAnswer;
  isCalledOff?: boolean;
}

export const test = base.extend<{ errand: Errand }, { reused: ReusedPage }>({
  reused: [async ({ browser }, use) => use(new ReusedPage(browser)), { scope: 'worker' }],
  errand: [
    async ({ browser, reused }, use) => {
      await reused.open();
      const channel = await connectTo<VisitOrder, VisitAnswer | 'quiet'>(readJob().routes!.socket);
      const close = (): void => channel.close();
      browser.on('disconnected', close);
      try {
        let renewal: Promise<void> | undefined;
        const idle = setTimeout(() => (renewal = reused.turnTo(undefined).catch(close)), IDLE_MS);
        const order = await channel.receive();
        clearTimeout(idle);
        await renewal;
        if (!order) throw new Error('The harness or Chromium has ended.');
        await reused.turnTo(order.pass);
        const errand: Errand = { order, onQuiet: order.tellsWhenQuiet ? () => channel.send('quiet') : undefined };
        // The harness closes the channel to call a visit off.
        void channel.closed.then(async () => {
          errand.isCalledOff = !errand.answer;
          if (errand.isCalledOff)
            await reused.page
              .context()
              .close()
              .catch(() => {});
        });
        await use(errand);
        if (errand.answer) channel.send(errand.answer);
      } finally {
        browser.off('disconnected', close);
        close();
      }
    },
    { auto: true, timeout: 0 },
  ],
});
