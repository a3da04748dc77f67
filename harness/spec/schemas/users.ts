import { z } from 'zod';
import { entry, mistake, section, shorthand, text, verbatim, type Located } from '../parse/fields.js';
import { projectPath } from '../parse/project-paths.js';
import { appPath, httpHeaders } from './http.js';

export interface LoginForm {
  path: string;
  fill: Record<string, string>;
  click?: string;
  shows?: string;
}

export type Login = LoginForm | { script: string };
export type User = Located<{ login?: Login; headers?: Record<string, string> }>;

export const actingUser = text.optional().describe('The user, of the spec\'s "users", as whom it is done.');

export function userSchema(root: string): z.ZodType<User> {
  const login = section({
    script: projectPath(root, 'file')
      .optional()
      .describe('In place of a form: a file whose default export is async (page) => { … }.'),
    path: appPath.optional().describe('The page with the form.'),
    fill: z.record(z.string(), verbatim).optional().describe('Each field, by its label or placeholder, and its value.'),
    click: text.optional().describe('The name of the button. With none, Enter is pressed.'),
    shows: text.optional().describe('A text that must be visible once the user is logged in.'),
  }).transform(({ script, path, fill = {}, ...rest }, context): Login => {
    const hasFields = Object.keys(fill).length > 0;
    if (script && !path && !hasFields && !rest.click && !rest.shows) return { script };
    if (!script && path && (hasFields || rest.click)) return { path, fill, ...rest };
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
