import { once } from 'node:events';
import { simpleParser, type ParsedMail } from 'mailparser';
import { SMTPServer, type SMTPServerSession } from 'smtp-server';
import { serveJson } from '../../system/serve.js';
import { isMailTo, type Mail } from './mail.js';

const MAX_MAIL_BYTES = 25 * 1024 * 1024;
const LINK = /https?:\/\/[^\s<>"'\]]*[^\s<>"'\].,;:!?)]/g;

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
    onData(stream, session, done): void {
      simpleParser(stream).then((parsed) => {
        if (stream.sizeExceeded) return done(Object.assign(new Error('Too large'), { responseCode: 552 }));
        messages.push(mailOf(parsed, session));
        done();
      }, done);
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

function mailOf(
  { from, subject = '', text = '', html, attachments }: ParsedMail,
  { envelope }: SMTPServerSession,
): Mail {
  const targets = [...(html || '').matchAll(/\bhref\s*=\s*["']?(https?:[^\s"'>]+)/gi)];
  const links = [...targets.map(([, url = '']) => url.replaceAll('&amp;', '&')), ...(text.match(LINK) ?? [])];
  return {
    from: from?.text ?? '',
    to: envelope.rcptTo.map(({ address }) => address),
    subject,
    text,
    html: html || '',
    links: [...new Set(links)],
    attachments: attachments.map(({ filename = '' }) => filename),
  };
}
