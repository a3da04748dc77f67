import { z } from 'zod';
import { clip } from '../../../system/text.js';
import { isMailTo, type Mail } from '../../services/mail.js';
import type { AssertionSession } from '../session/assertion-session.js';
import { performCode } from './perform.js';
import { sessionTool, textResult, type Tool } from './tool.js';
import { report, WAIT_FOR_EFFECTS } from './verify-tools.js';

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
  sessionTool(
    'read_mailbox',
    'Read the mail that was sent since the assertion started.',
    { to: mail.to.optional() },
    async ({ to }, session) => {
      const all = (await session.app.supportSource.mail()).filter((each) => !to || isMailTo(each, to));
      return textResult(all.slice(-10).map(describe).join('\n\n') || 'No mail has arrived.');
    },
  ),
  sessionTool('verify_mail', 'Verify that such a mail arrives.', mail, (args, session) => {
    const code = `await harnessOf(page).expectMail(${mailArguments(args, session)});`;
    return report(session, { kind: 'verification', code }, false);
  }),
  sessionTool('verify_no_mail', 'Verify that no such mail was sent.', mail, (args, session) => {
    const code = `${WAIT_FOR_EFFECTS}expect(await harnessOf(page).mailTo(${mailArguments(args, session)})).toEqual([]);`;
    return report(session, { kind: 'verification', code, isNegative: true }, false);
  }),
  sessionTool(
    'follow_mail_link',
    'Open a link of the newest such mail, as the current user.',
    link,
    async (args, session) => {
      const call = `mailLink(${mailArguments(args, session)}, ${session.code.pattern(args.linkMatches)})`;
      const { observed } = await session.attempt({ kind: 'move', code: `last.link = await harnessOf(page).${call};` });
      if (observed !== undefined) return textResult(`FAILED\n${observed}`);
      return performCode(session, { kind: 'move', code: 'await page.goto(last.link);' });
    },
  ),
];

function mailArguments({ to, matches }: { to: string; matches: string }, { code }: AssertionSession): string {
  return `${code.value(to)}, ${code.pattern(matches, 'i')}`;
}

function describe({ from, to, subject, text, links, attachments }: Mail): string {
  const lists = Object.entries({ Links: links, Attachments: attachments }).filter(([, items]) => items.length > 0);
  const head = [`From: ${from}`, `To: ${to.join(', ')}`, `Subject: ${subject}`];
  return [...head, ...lists.map(([name, items]) => `${name}: ${items.join(' ')}`), clip(text.trim(), 2000)].join('\n');
}
