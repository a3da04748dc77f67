import { setTimeout as sleep } from 'node:timers/promises';
import type { FieldValue, MailedValue } from '../../spec/schemas/users.js';
import { infrastructure } from '../../system/abort.js';
import { isLoopback } from '../../system/loopback.js';
import type { Redactor } from '../../system/redactor.js';
import { fillPlaceholders } from '../../system/text.js';
import { describeMail, isMailTo, MAIL_TIMEOUT_MS, waitForMail, type Mail } from '../services/mail.js';

/** In order of trust: what is called a code, six digits, and any other number of a code's length. */
const CODES = [
  /\b(?:[Cc]ode|CODE|PIN|OTP)\b(?: is)?\W{1,4}((?=[A-Z-]*\d)[A-Z\d-]{4,10})\b/,
  /\b\d{3} ?\d{3}\b/,
  /\b\d{4,8}\b/,
];
/** A code with less time left could expire while it is typed. */
const MIN_LIFE_MS = 2000;
/** The last code that was made from each secret. */
const lastCodes = new Map<string, string>();

/** The values of one try to log in: texts, one-time codes, and what is mailed during it. */
export class LoginValues {
  /** Set if a one-time code had been used before, which many apps refuse: when there is a new one. */
  newCodeAt: number | undefined;
  readonly #earlierMail: Set<Mail>;

  constructor(
    private readonly placeholders: Record<string, string>,
    private readonly mailbox: Mail[],
    private readonly redactor: Redactor,
  ) {
    this.#earlierMail = new Set(mailbox);
  }

  async of(value: FieldValue): Promise<string> {
    if (typeof value === 'string') return fillPlaceholders(value, this.placeholders);
    if ('totp' in value) return this.#oneTimeCode(await this.of(value.totp));
    const patterns = value.pattern ? [new RegExp(value.pattern, 'm')] : CODES;
    return this.#fromMail(value, 'a code', (mail) => codeIn(mail, patterns));
  }

  link(wanted: MailedValue): Promise<string> {
    const isWanted = (link: string): boolean =>
      URL.canParse(link) && isLoopback(new URL(link).hostname) && new RegExp(wanted.pattern ?? '').test(link);
    return this.#fromMail(wanted, 'a link to this machine', ({ links }) => {
      // Its token makes it longer than a link to the home page or to help.
      const candidates = links.filter((link) => isWanted(link) && !/unsubscribe/i.test(link));
      return candidates.toSorted((a, b) => b.length - a.length)[0];
    });
  }

  async #fromMail({ mailTo }: MailedValue, what: string, read: (mail: Mail) => string | undefined): Promise<string> {
    const address = await this.of(mailTo);
    const newMail = (): Mail[] => this.mailbox.filter((mail) => !this.#earlierMail.has(mail));
    const mail = await waitForMail(newMail, (each) => isMailTo(each, address) && Boolean(read(each)), MAIL_TIMEOUT_MS);
    if (!mail) throw new Error(`No mail to ${address} has ${what}. ${describeMail(newMail())}`);
    // No check must take it for a mail that it has caused.
    this.mailbox.splice(this.mailbox.indexOf(mail), 1);
    const value = read(mail)!;
    this.redactor.add(value.match(/(?=[\w.%-]*\d)[\w.%-]{16,}/g) ?? []);
    return value;
  }

  async #oneTimeCode(secret: string): Promise<string> {
    const { TOTP, URI } = await import('otpauth');
    let generator;
    try {
      generator = secret.startsWith('otpauth:')
        ? URI.parse(secret)
        : new TOTP({ secret: secret.replace(/[\s-]/g, '') });
    } catch {
      // The library's message would quote a part of the secret.
    }
    if (!(generator instanceof TOTP))
      throw infrastructure(
        'A login\'s "totp" is not a usable secret.',
        'Give it in base32, or as an otpauth://totp/ address.',
      );
    if (generator.remaining() < MIN_LIFE_MS) await sleep(generator.remaining() + 50);
    const code = generator.generate();
    if (lastCodes.get(secret) === code) this.newCodeAt = Date.now() + generator.remaining();
    lastCodes.set(secret, code);
    return code;
  }
}

function codeIn({ subject, text }: Mail, patterns: RegExp[]): string | undefined {
  const words = `${text}\n${subject}`.replace(/https?:\S+|\S+@\S+/g, '');
  const match = patterns.map((pattern) => pattern.exec(words)).find(Boolean);
  return (match?.[1] ?? match?.[0])?.replaceAll(' ', '');
}
