import { convert } from 'html-to-text';
import type { ParsedMail } from 'mailparser';
import { parse } from 'node-html-parser';
import type { Mail } from './mail.js';

const LINK = /https?:\/\/[^\s<>"'\]]*[^\s<>"'\].,;:!?)]/g;
const BLOCKS = ['td', 'th', 'tr', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6'];
const AS_SHOWN = {
  wordwrap: false as const,
  selectors: [
    ...BLOCKS.map((selector) => ({ selector, format: 'block' })),
    { selector: 'a', format: 'inline' },
    ...['img', 'title'].map((selector) => ({ selector, format: 'skip' })),
  ],
};

/** What a mail program shows of a message, whichever of its parts the reader prefers. */
export function contentOf(parsed: ParsedMail): Omit<Mail, 'to'> {
  const { from, subject = '', text: plainText = '', attachments } = parsed;
  const html = parsed.html || '';
  const htmlText = convert(html, AS_SHOWN).trim();
  const targets = parse(html)
    .querySelectorAll('a[href], area[href]')
    .map((link) => link.getAttribute('href')!.trim())
    .filter((target) => /^https?:/i.test(target));
  const writtenOut = `${plainText}\n${targets.length > 0 ? '' : htmlText}`.match(LINK) ?? [];
  return {
    from: from?.text ?? '',
    subject,
    text: [...new Set([plainText.trim(), htmlText])].filter(Boolean).join('\n\n'),
    html,
    links: [...new Set([...targets, ...writtenOut])],
    attachments: attachments.map(({ filename = '' }) => filename),
  };
}
