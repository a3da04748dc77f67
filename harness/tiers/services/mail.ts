import { setTimeout as sleep } from 'node:timers/promises';
import { firstLines, oneLine } from '../../system/text.js';

export const MAIL_TIMEOUT_MS = 10_000;

/** A message that the mailbox took. */
export interface Mail {
  from: string;
  /** Every recipient of the envelope, so blind copies too. */
  to: string[];
  subject: string;
  /** The plain part, then the HTML part as it is shown. */
  text: string;
  html: string;
  links: string[];
  attachments: string[];
}

export function isMailTo(mail: Mail, address: string): boolean {
  return mail.to.some((each) => each.toLowerCase() === address.trim().toLowerCase());
}

/** Polls until a mail satisfies `matches`, and gives the newest one that does. */
export async function waitForMail(
  read: () => Mail[] | Promise<Mail[]>,
  matches: (mail: Mail) => boolean,
  timeoutMs: number,
): Promise<Mail | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const found = (await read()).findLast(matches);
    if (found || performance.now() > deadline) return found;
    await sleep(50);
  }
}

export function describeMail(all: Mail[]): string {
  const lines = all.map(({ to, subject, text }) => `To ${to.join(', ')}: ${oneLine(`${subject} | ${text}`, 300)}`);
  return all.length > 0 ? `This mail arrived:\n${firstLines(lines, 10)}` : 'No mail arrived.';
}
