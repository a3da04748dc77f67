import { z } from 'zod';
import {
  entry,
  flag,
  mistake,
  optionalList,
  regularExpression,
  section,
  shorthand,
  text,
  verbatim,
  type Located,
} from '../parse/fields.js';
import { projectPath } from '../parse/project-paths.js';
import { appPath, httpHeaders } from './http.js';

export interface MailedValue {
  mailTo: string;
  pattern?: string;
}

export type FieldValue = string | { totp: string } | MailedValue;

export interface LoginStep {
  fill?: Record<string, FieldValue>;
  click?: string;
  openLink?: MailedValue;
  optional?: boolean;
}

export interface LoginForm {
  path: string;
  fill: Record<string, FieldValue>;
  click?: string;
  steps?: LoginStep[];
  shows?: string;
  saved?: true;
}

export type Login = LoginForm | { script: string };
export type User = Located<{ login?: Login; headers?: Record<string, string> }>;

export const actingUser = text.optional().describe('The user, of the spec\'s "users", as whom it is done.');

const fieldValue = shorthand(
  'text',
  section({
    text: verbatim.optional().describe('A text, as it is typed.'),
    totp: text.optional().describe('The secret of a one-time code, in base32 or as an otpauth:// address.'),
    mailTo: text.optional().describe('The address to which a code is mailed.'),
    pattern: regularExpression.optional().describe('With "mailTo": finds the code, in its first group if it has one.'),
  }),
).transform(({ text: typed, totp, mailTo, pattern }, context): FieldValue => {
  if ([typed, totp, mailTo].filter((each) => each !== undefined).length !== 1 || (pattern && !mailTo))
    return mistake(
      context,
      'must be one kind of value',
      'Give a text, "totp" or "mailTo". Quote a text that starts with "{".',
    );
  return typed ?? (totp ? { totp } : { mailTo: mailTo!, pattern });
});

const stepKeys = {
  fill: z.record(z.string(), fieldValue).optional().describe('Each field, by its label or placeholder, and its value.'),
  click: text.optional().describe('The name of the button. With none, Enter is pressed.'),
};

const step = section({
  ...stepKeys,
  openLink: section({
    mailTo: text.describe('The address to which it is mailed.'),
    pattern: regularExpression.optional().describe('Picks the link. By default, it is the longest to this machine.'),
  })
    .optional()
    .describe('Opens a link from a mail.'),
  optional: flag.optional().describe('The step is left out if its first field, or else its button, is not shown.'),
}).transform((keys, context): LoginStep => {
  const usesForm = Object.keys(keys.fill ?? {}).length > 0 || keys.click !== undefined;
  return usesForm === (keys.openLink === undefined)
    ? keys
    : mistake(context, 'must be one kind of step', 'Give "fill" and "click", or only "openLink".');
});

export function userSchema(root: string): z.ZodType<User> {
  const login = section({
    script: projectPath(root, 'file')
      .optional()
      .describe('In place of a form: a file whose default export is async (page) => { … }.'),
    path: appPath.optional().describe('The page with the form.'),
    ...stepKeys,
    steps: optionalList(step).describe('What is done next, in order.'),
    shows: text.optional().describe('A text that must be visible once the user is logged in.'),
    saved: flag.optional().describe('It starts from what `harness login NAME` has saved.'),
  }).transform(({ script, path, fill = {}, saved, ...rest }, context): Login => {
    const hasSteps = Object.keys(fill).length > 0 || Boolean(rest.click ?? rest.steps?.length);
    if (script && !path && !hasSteps && !rest.shows && !saved) return { script };
    if (!script && saved) return { path: path ?? '/', fill, ...rest, saved };
    if (!script && path && hasSteps) return { path, fill, ...rest };
    return mistake(context, 'is neither a form nor a script', 'Give "path", "fill" and "click", or only a file.');
  });
  return entry({
    login: shorthand('script', login).optional().describe('How the user logs in, as the test login:NAME.'),
    headers: httpHeaders.optional().describe('Sent with each request to the app.'),
  }).transform((user, context) =>
    user.login || Object.keys(user.headers ?? {}).length > 0
      ? user
      : mistake(context, 'has no way to log in', 'Give it "login" or "headers". For a visitor, leave "as" out.'),
  );
}
