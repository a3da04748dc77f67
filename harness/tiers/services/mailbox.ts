import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { serveJson } from '../../system/serve.js';
import { contentOf } from './mail-content.js';
import { isMailTo, type Mail } from './mail.js';

const MAX_MAIL_BYTES = 25 * 1024 * 1024;

export interface Mailbox {
  /** Oldest first. */
  messages: Mail[];
  /** A GET gives the messages as JSON. */
  url: string;
  stop(): Promise<void>;
}

/** An SMTP server on loopback that takes any sender, recipient and password, and delivers nothing. */
export async function startMailbox(port: number): Promise<Mailbox> {
  const messages: Mail[] = [];
  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    // A client that is offered TLS would take it, and then refuse the certificate.
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    size: MAX_MAIL_BYTES,
    closeTimeout: 1,
    onAuth: ({ username }, _, accept) => accept(null, { user: username }),
    onData(stream, { envelope }, done): void {
      simpleParser(stream, { skipHtmlToText: true })
        .then((parsed) => {
          if (stream.sizeExceeded) throw Object.assign(new Error('Too large'), { responseCode: 552 });
          messages.push({ ...contentOf(parsed), to: envelope.rcptTo.map(({ address }) => address) });
        })
        .then(() => done(), done);
    },
  });
  // A client that hangs up is its own problem.
  smtp.on('error', () => {});
  await once(smtp.listen(port, '127.0.0.1'), 'listening');
  const reader = await serveJson((query) => {
    const to = query.get('to');
    return Promise.resolve(messages.filter((mail) => !to || isMailTo(mail, to)));
  });
  return {
    messages,
    url: reader.url,
    stop(): Promise<void> {
      reader.close();
      return new Promise((resolve) => smtp.close(resolve));
    },
  };
}
