import { parseHtml } from '../../system/html.js';
import type { Reply } from './reply.js';

export const NAMES_CSRF = /csrf|xsrf|authenticity.?token|anti.?forgery/i;
/** Laravel's status for a token that does not match. */
const PAGE_EXPIRED = 419;
const MAX_REASON_LENGTH = 500;

/** Whether a reply says that the request was refused for its CSRF token. */
export async function blamesCsrfToken({ status, headers, body }: Reply): Promise<boolean> {
  if (status === PAGE_EXPIRED) return true;
  if (![400, 401, 403, 422].includes(status)) return false;
  // A hidden field, a script, a key of JSON or a stack's frame may name the token on any page.
  let text = body.replace(/"[^"]*"\s*:/g, '');
  if (headers['content-type']?.includes('html')) {
    const page = await parseHtml(body);
    for (const code of page.querySelectorAll('script, style')) code.remove();
    text = page.text;
  }
  const [reason = ''] = text.replace(/\s+/g, ' ').split(/\bat (?:\S+ \(|\/)/);
  return NAMES_CSRF.test(reason.slice(0, MAX_REASON_LENGTH));
}

/** Some frameworks give no reason: ASP.NET answers with an empty 400, and Rails with a page for 422. */
export async function mayLackCsrfToken(reply: Reply): Promise<boolean> {
  const { status, body } = reply;
  const isUnexplained =
    (status === 400 || status === 422) && (body === '' || /change you wanted was rejected/.test(body));
  return status === 403 || isUnexplained || blamesCsrfToken(reply);
}
