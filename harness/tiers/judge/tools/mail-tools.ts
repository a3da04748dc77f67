import { z } from 'zod';
import { clip } from '../../../system/text.js';
import { isMailTo, type Mail } from '../../services/mail.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { describePattern } from '../steps/pattern-words.js';
import { perform } from './perform.js';
import { readingTool, sessionTool, textResult, type Tool } from './tool.js';
import { report } from './verify-tools.js';

const mail = {
  to: z.string().min(1).describe('The address of a recipient'),
  matches: z.string().default('').describe('A regular expression for its subject or text. Case is ignored'),
};
const link = {
  ...mail,
  linkMatches: z.string().default('').describe('A regular expression. By default, the first link to the app'),
};

/** The mailbox is emptied as each assertion starts, so all that it holds was sent since. */
export const MAIL_TOOLS: Tool[] = [
  readingTool(
    'read_mailbox',
    'Read the mail that was sent since the assertion started.',
    { to: mail.to.optional() },
    async ({ to }, session) => {
      const all = (await session.app.supportSource.mail()).filter(
        (each) => !to || isMailTo(each, session.code.filled(to)),
      );
      return textResult(all.slice(-10).map(describe).join('\n\n') || 'No mail has arrived.');
    },
  ),
  sessionTool('verify_mail', 'Verify that such a mail arrives.', mail, (args, session) => {
    const code = `await seen(harnessOf(page).expectMail(${mailArguments(args, session)}));`;
    return report(session, [`a ${mailInWords(args)} arrives`, code]);
  }),
  sessionTool('verify_no_mail', 'Verify that no such mail was sent.', mail, (args, session) => {
    // What the server has yet to send cannot be seen, so this wait is never cut short.
    const code = `await page.waitForTimeout(2000);\nexpect(await seen(harnessOf(page).mailTo(${mailArguments(args, session)}))).toEqual([]);`;
    return report(session, [`no ${mailInWords(args)} was sent`, code], { isNegative: true });
  }),
  sessionTool(
    'follow_mail_link',
    'Open a link of the newest such mail, as the current user.',
    link,
    async (args, session) => {
      const call = `mailLink(${mailArguments(args, session)}, ${session.code.pattern(args.linkMatches)})`;
      const code = `last.link = await seen(harnessOf(page).${call});`;
      const { observed } = await session.attempt(session.step('move', `found a link in a ${mailInWords(args)}`, code));
      if (observed !== undefined) return textResult(`FAILED\n${observed}`);
      return perform(session, session.step('move', 'opened that link', 'await page.goto(last.link);'));
    },
  ),
];

function mailArguments({ to, matches }: { to: string; matches: string }, { code }: AssertionSession): string {
  return `${code.value(to)}, ${code.pattern(matches, 'i')}`;
}

function mailInWords({ to, matches }: { to: string; matches: string }): string {
  return `mail to ${to}${matches && ` that ${describePattern(matches)}`}`;
}

function describe({ from, to, subject, text, links, attachments }: Mail): string {
  const lists = Object.entries({ Links: links, Attachments: attachments }).filter(([, items]) => items.length > 0);
  const head = [`From: ${from}`, `To: ${to.join(', ')}`, `Subject: ${subject}`];
  return [...head, ...lists.map(([name, items]) => `${name}: ${items.join(' ')}`), clip(text.trim(), 2000)].join('\n');
}
