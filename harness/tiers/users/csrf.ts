import { unescape } from 'node:querystring';
import type { StorageState } from '../../browser/session.js';
import { parseHtml } from '../../system/html.js';
import { bestEffort } from '../../system/errors.js';

/** The usual names of a cookie, header, field or key that holds a token against cross-site request forgery. */
export const CSRF_NAME = /csrf|xsrf|^(_token|authenticity_?token|(__)?RequestVerificationToken)$/i;
/** Where frameworks look for the token of a page. */
const TOKEN_HEADERS = ['x-csrf-token', 'csrf-token', 'x-csrftoken', 'requestverificationtoken'];
/** Cookies that a framework's client copies into a header of its own. */
const ECHOES: Record<string, string> = { 'xsrf-token': 'x-xsrf-token', csrftoken: 'x-csrftoken' };

/** A token that the app gave out, and the form field and header for it, if the app named them. */
export interface CsrfToken {
  value: string;
  field?: string;
  header?: string;
}

export interface Answer {
  url: string;
  headers: Record<string, string>;
  body: string;
}

export async function csrfTokenIn({ url, headers, body }: Answer): Promise<CsrfToken | undefined> {
  const header = Object.keys(headers).find((name) => CSRF_NAME.test(name));
  if (header) return { value: headers[header]!, header };
  if (headers['content-type']?.includes('html')) return csrfTokenOfPage(body);
  const isAboutCsrf = CSRF_NAME.test(new URL(url).pathname);
  const entries = Object.entries(bestEffort((): unknown => JSON.parse(body)) ?? {});
  const [field, value] =
    entries.find(
      ([key, text]) => typeof text === 'string' && (CSRF_NAME.test(key) || (isAboutCsrf && key === 'token')),
    ) ?? [];
  return value ? { value: String(value), field } : undefined;
}

export async function csrfTokenOfPage(html: string): Promise<CsrfToken | undefined> {
  const page = await parseHtml(html);
  const named = (selector: string, attribute: string): { name: string; value: string }[] =>
    page
      .querySelectorAll(selector)
      .map((each) => ({ name: each.getAttribute('name') ?? '', value: each.getAttribute(attribute) ?? '' }))
      .filter(({ name, value }) => CSRF_NAME.test(name) && value);
  const [metas, [input]] = [named('meta', 'content'), named('input', 'value')];
  const meta = (kind: RegExp): string | undefined => metas.find(({ name }) => kind.test(name))?.value;
  // A meta tag's token is good for every form, and a field's may be for its own alone.
  const value = meta(/^(?!.*(header|param))/i) ?? input?.value;
  return value ? { value, field: input?.name ?? meta(/param/i), header: meta(/header/i)?.toLowerCase() } : undefined;
}

/** The headers with which the app's own page would send a write. `seen` are those that it was seen to send. */
export function csrfHeaders(
  cookies: StorageState['cookies'],
  token: CsrfToken | undefined,
  seen: Record<string, string> = {},
): Record<string, string> {
  const readable = cookies
    .filter(({ name, httpOnly }) => CSRF_NAME.test(name) && !httpOnly && !/refresh/i.test(name))
    .map(({ name, value }) => ({ header: ECHOES[name.toLowerCase()], value: unescape(value) }));
  const seenNames = Object.keys(seen).filter((name) => CSRF_NAME.test(name));
  const names = [...TOKEN_HEADERS, ...seenNames, ...(token?.header ? [token.header] : [])];
  // Laravel's XSRF-TOKEN is encrypted, and is refused in any header but its own.
  const value = token?.value ?? readable.find(({ header }) => !header)?.value;
  return Object.fromEntries([
    ...seenNames.map((name) => [name, readable[0]?.value ?? seen[name]]),
    ...(value ? names.map((name) => [name, value]) : []),
    ...readable.flatMap((cookie) => (cookie.header ? [[cookie.header, cookie.value]] : [])),
  ]);
}
