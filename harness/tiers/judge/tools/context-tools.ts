import type { BrowserContext } from '@playwright/test';
import { z } from 'zod';
import { ToolError } from '../steps/code.js';
import { OTHER_VISITORS } from '../steps/support.js';
import { orToolError, perform } from './perform.js';
import { sessionTool, textResult, type Tool } from './tool.js';

/** Beyond this, firing every tick of every timer would take too long. */
const MAX_TICKED_SECONDS = 600;
const VISITOR = '(visitor)';

const withClock = new WeakSet<BrowserContext>();
const time = {
  time: z.iso.datetime({ offset: true }).optional().describe('Such as 2030-01-31T09:00:00Z. By default, now'),
};

/** Tools that choose the tab and the time. */
export const CONTEXT_TOOLS: Tool[] = [
  sessionTool(
    'browser_switch_tab',
    'Go on in another tab, such as one that a click has opened. The first has the index 0.',
    { index: z.int().min(0) },
    async ({ index }, session) => {
      const result = await perform(
        session,
        session.step('move', `switched to tab ${index + 1}`, `page = await tabAt(page, ${index});`),
      );
      await session.followPage();
      return result;
    },
  ),
  sessionTool(
    'browser_set_clock',
    "Take over the current user's browser clock, and reload the page. The server's clock stays as it is.",
    time,
    (args, session) => {
      withClock.add(session.page.context());
      const reload = session.isOnApp ? '\nawait page.reload();' : '';
      const code = `await page.clock.install(${session.code.value(args)});${reload}`;
      return perform(session, session.step('move', `set the browser's clock to ${args.time ?? 'now'}`, code));
    },
  ),
  sessionTool(
    'browser_advance_clock',
    "Move the browser's clock forward, firing the timers that fall due. It needs browser_set_clock first.",
    {
      seconds: z
        .number()
        .positive()
        .max(20 * 86_400),
    },
    ({ seconds }, session) => {
      if (!withClock.has(session.page.context()))
        throw new ToolError('Call browser_set_clock first, and then do again what starts the timers.');
      const method = seconds > MAX_TICKED_SECONDS ? 'fastForward' : 'runFor';
      const code = `await page.clock.${method}(${Math.round(seconds * 1000)});`;
      return perform(session, session.step('action', `moved the browser's clock on by ${seconds} s`, code));
    },
  ),
];

export function userTool(users: string[]): Tool {
  return sessionTool(
    'switch_user',
    `Go on as another user, who is logged in for you, or as a visitor, who is not. Each keeps a browser of their own.`,
    { user: z.enum([VISITOR, ...OTHER_VISITORS, ...users]) },
    async ({ user }, session) => {
      await orToolError(session.switchUser(user === VISITOR ? '' : user));
      session.hasActed = session.isOnApp;
      return textResult(session.isOnApp ? '' : `You are ${user}. The browser is blank; navigate first.`);
    },
  );
}
