import type { App } from '../../browser/runner/job.js';
import { checkId, hiddenFields, type Check, type Source } from '../../model/check.js';
import type { HttpRequest } from '../../spec/schemas/requests.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { placeholderUses } from '../../spec/variables.js';
import { loginId } from '../users/sessions.js';
import type { Captures } from './captures.js';
import { toJson } from './exact-json.js';

export function requestId({ name }: HttpRequest): string {
  return checkId('request', name);
}

export function titleOf({ method, path, as }: HttpRequest): string {
  return `${method} ${path}${as ? ` as "${as}"` : ''}`;
}

export function requestChecks({ requests = [] }: Smoke): Check[] {
  return requests.map((request, index) => {
    const { headers, json, form, files, body, csrf, expect, capture = {}, source } = request;
    const stated = (what: string, value: unknown): string | false => value !== undefined && `${what} ${toJson(value)}`;
    const sent = [
      stated('headers', headers),
      stated('JSON', json),
      stated('form', form),
      stated('files', files),
      stated('body', body),
      csrf === false && 'no CSRF token',
    ];
    const paths = Object.values(capture).filter((from) => typeof from === 'string');
    const places = Object.values(capture).filter((from) => typeof from !== 'string');
    const claims = [
      `answers with status ${expect.status ?? '2xx'}`,
      stated('with headers that contain', expect.headers),
      stated('with JSON that contains', expect.json),
      expect.text.length > 0 && stated('with a body that contains', expect.text),
      paths.length > 0 && stated('with JSON that has a value at', paths),
      places.length > 0 && stated('with a value in', places),
      expect.mail && `and sends mail to ${expect.mail.to} that contains ${JSON.stringify(expect.mail.contains)}`,
    ];
    const subject = [titleOf(request), ...sent.filter(Boolean)].join(', with ');
    const description = `${subject} ${claims.filter(Boolean).join(', ')}.`;
    // Two requests are two checks even if they are alike, so they must not share a name.
    const check = { id: requestId(request), tier: 'routes', description, ordinal: index, source };
    return { ...check, needs: requestsNeededBy(request, requests.slice(0, index)), ...hiddenFields(request) };
  });
}

/** The ids of the `earlier` requests that capture a value which it uses. */
export function requestsNeededBy(user: { source: Source }, earlier: HttpRequest[] = []): string[] | undefined {
  if (earlier.length === 0) return undefined;
  const uses = placeholderUses(user, user.source).map(({ placeholder }) => placeholder);
  return earlier.filter(({ capture = {} }) => uses.some((name) => Object.hasOwn(capture, name))).map(requestId);
}

/** Why what is done `as` a user and with these placeholders cannot be run, if so. */
export function whyHeldBack(as: string | undefined, uses: string[], app: App, captures: Captures): string | undefined {
  return as !== undefined && !app.users?.includes(as) ? `${loginId(as)} failed` : captures.whyMissing(uses);
}
