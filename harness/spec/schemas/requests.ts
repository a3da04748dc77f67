import { createRequire } from 'node:module';
import type { parse } from 'node-html-parser';
import { z } from 'zod';
import { bestEffort } from '../../system/errors.js';
import { byName, choice, entry, flag, list, mistake, section, shorthand, text, verbatim } from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';
import { appPath, httpHeaders, httpStatus } from './http.js';
import { actingUser } from './users.js';

const mail = section({
  to: text.describe('A recipient.'),
  contains: list(text).describe('Texts in its subject or body. Case and spacing are ignored.'),
});

export type CapturePlace = Partial<Record<'header' | 'cookie' | 'html' | 'attribute', string>>;

/** A text is a path into the reply's JSON. */
const captureSource = shorthand(
  'path',
  section({
    path: text.optional().describe("A path into the reply's JSON."),
    header: text.optional().describe('The name of a header.'),
    cookie: text.optional().describe('The name of a cookie.'),
    html: text.optional().describe("A CSS selector. It gives the element's value, content or text."),
    attribute: text.optional().describe('With "html": the attribute to take instead.'),
  }),
).transform(({ path, ...place }, context): string | CapturePlace => {
  const { header, cookie, html, attribute } = place;
  if ([path, header, cookie, html].filter(Boolean).length !== 1 || (attribute && !html))
    return mistake(context, 'must name one place', 'Give one of "path", "header", "cookie" and "html".');
  if (html && !isSelector(html)) return mistake(context, 'is not a valid selector', 'Write it as CSS.', 'html');
  return path ?? place;
});

function isSelector(selector: string): boolean {
  const parser = createRequire(import.meta.url)('node-html-parser') as { parse: typeof parse };
  return bestEffort(() => parser.parse('<p></p>').querySelectorAll(selector)) !== undefined;
}

export const requestSchema = entry({
  name: text.describe('Names the test request:NAME.'),
  as: actingUser,
  method: choice(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'])
    .default('GET')
    .describe('The method, in either case.'),
  path: appPath.describe("The path on the app's server."),
  headers: httpHeaders.optional().describe('Headers to send.'),
  json: z.unknown().optional().describe('A body, sent as JSON.'),
  form: z.record(z.string(), verbatim).optional().describe('A body, sent as a form.'),
  files: z
    .record(z.string(), text)
    .optional()
    .describe('Fields, each with a file of your project to upload. They are sent with "form", as multipart.'),
  body: verbatim.optional().describe('A body, sent as it is.'),
  csrf: flag.optional().describe('With false, a write is sent with no CSRF token, to check that it is refused.'),
  expect: section({
    status: httpStatus.optional().describe('The status, if not any from 200 to 299. A redirect is not followed.'),
    headers: httpHeaders.optional().describe('Headers, each with a text that its value contains.'),
    json: z.unknown().optional().describe("What the reply's JSON contains."),
    text: list(text).describe("Texts that the reply's body contains."),
    mail: mail.optional().describe('A mail that arrives after this request is sent.'),
  })
    .prefault({})
    .describe('What the reply must be.'),
  capture: byName(captureSource)
    .optional()
    .describe('Names, each with a place in the reply. Later requests and routes use one as {NAME}.'),
  ...hiddenKeys,
}).transform((request, context) =>
  [request.json, request.form ?? request.files, request.body].filter((body) => body !== undefined).length > 1
    ? mistake(context, 'has more than one body', 'Keep one of "json", "body", and "form" with "files".')
    : request,
);

export type HttpRequest = z.output<typeof requestSchema>;
