import { setTimeout as sleep } from 'node:timers/promises';
import { shows } from '../../browser/page-text.js';
import { describeMail, isMailTo, MAIL_TIMEOUT_MS, waitForMail, type Mail } from '../services/mail.js';

/** How long a write's mail is given to arrive, before the next request that expects one is sent. */
const AFTER_WRITE_MS = 4000;
/** The same for a read, and for more mail from a request whose own has come. */
const AFTER_OTHER_MS = 1000;

/** Tells one request's mail from that of the requests before it. Many apps answer first, and send later. */
export class MailWatch {
  #quietAt = 0;
  #earlier = new Set<Mail>();

  constructor(private readonly mailbox: Mail[]) {}

  noteRequest(mayOweMail: boolean): void {
    this.#quietAt = Math.max(this.#quietAt, performance.now() + (mayOweMail ? AFTER_WRITE_MS : AFTER_OTHER_MS));
  }

  /** Lets late mail arrive, and sets it aside. */
  async begin(signal: AbortSignal): Promise<void> {
    await sleep(Math.max(0, this.#quietAt - performance.now()), undefined, { signal });
    this.#earlier = new Set(this.mailbox);
  }

  async arrives(to: string, texts: string[]): Promise<boolean> {
    const isWanted = (mail: Mail): boolean =>
      isMailTo(mail, to) && texts.every((text) => shows([`${mail.subject} ${mail.text}`.replace(/\s+/g, ' ')], text));
    return (await waitForMail(() => this.#newMail(), isWanted, MAIL_TIMEOUT_MS)) !== undefined;
  }

  describe(): string {
    return describeMail(this.#newMail());
  }

  #newMail(): Mail[] {
    return this.mailbox.filter((mail) => !this.#earlier.has(mail));
  }
}
