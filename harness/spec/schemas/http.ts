import { z } from 'zod';
import { mistake, numeric, text, verbatim } from '../parse/fields.js';

export const appPath = text.transform((value, context) =>
  /^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(value.trim())
    ? mistake(context, 'is a whole address', 'Give a path on the app\'s own server, such as "/admin".')
    : value.trim(),
);

export const httpStatus = numeric(z.number().int().min(200).max(599));

/** By lower-case name. */
export const httpHeaders = z.record(z.string(), verbatim).transform((headers, context) => {
  for (const name of Object.keys(headers).filter((key) => !/^[\w!#$%&'*+.^`|~-]+$/.test(key)))
    mistake(context, 'is not the name of a header', 'Write it as NAME: VALUE.', name);
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.trim()]));
});
