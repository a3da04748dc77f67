import { z } from 'zod';
import { byName, choice, entry, list, mistake, section, text, verbatim } from '../parse/fields.js';
import { hiddenKeys } from '../parse/hidden.js';
import { appPath, httpHeaders, httpStatus } from './http.js';
import { actingUser } from './users.js';

const mail = section({
  to: text.describe('A recipient.'),
  contains: list(text).describe('Texts in its subject or body. Case and spacing are ignored.'),
});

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
  body: verbatim.optional().describe('A body, sent as it is.'),
  expect: section({
    status: httpStatus.optional().describe('The status, if not any from 200 to 299. A redirect is not followed.'),
    headers: httpHeaders.optional().describe('Headers, each with a text that its value contains.'),
    json: z.unknown().optional().describe("What the reply's JSON contains."),
    text: list(text).describe("Texts that the reply's body contains."),
    mail: mail.optional().describe('A mail that arrives after this request is sent.'),
  })
    .prefault({})
    .describe('What the reply must be.'),
  capture: byName(text)
    .optional()
    .describe("Names, each with a path into the reply's JSON. Later requests and routes use one as {NAME}."),
  ...hiddenKeys,
}).transform((request, context) =>
  [request.json, request.form, request.body].filter((body) => body !== undefined).length > 1
    ? mistake(context, 'has more than one body', 'Keep one of "json", "form" and "body".')
    : request,
);

export type HttpRequest = z.output<typeof requestSchema>;
