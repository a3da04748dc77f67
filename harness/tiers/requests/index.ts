import { setTimeout as sleep } from 'node:timers/promises';
import { urlOfPath } from '../../browser/addresses.js';
import type { App } from '../../browser/runner/job.js';
import {
  checkId,
  hiddenFields,
  notRun,
  outcomeOf,
  type Check,
  type Defect,
  type Outcome,
  type Source,
} from '../../model/check.js';
import type { HttpRequest } from '../../spec/schemas/requests.js';
import type { Smoke } from '../../spec/schemas/smoke.js';
import { hasHiddenVisits } from '../../spec/spec.js';
import { placeholderUses } from '../../spec/variables.js';
import { messageOf } from '../../system/abort.js';
import { clip, plain } from '../../system/text.js';
import { PAUSE_MS } from '../evidence/server-output.js';
import type { TierContext } from '../tier.js';
import { loginId } from '../users/sessions.js';
import type { Captures } from './captures.js';
import { toJson } from './exact-json.js';
import { MailWatch } from './mail-watch.js';
import { gradeReply, type Reply } from './reply.js';

export function requestId({ name }: HttpRequest): string {
  return checkId('request', name);
}

function titleOf({ method, path, as }: HttpRequest): string {
  return `${method} ${path}${as ? ` as "${as}"` : ''}`;
}

export function requestChecks({ requests = [] }: Smoke): Check[] {
  return requests.map((request, index) => {
    const { headers, json, form, body, expect, capture, source } = request;
    const stated = (what: string, value: unknown): string | false => value !== undefined && `${what} ${toJson(value)}`;
    const sent = [stated('headers', headers), stated('JSON', json), stated('form', form), stated('body', body)];
    const claims = [
      `answers with status ${expect.status ?? '2xx'}`,
      stated('with headers that contain', expect.headers),
      stated('with JSON that contains', expect.json),
      expect.text.length > 0 && stated('with a body that contains', expect.text),
      stated('with JSON that has a value at', capture && Object.values(capture)),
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
  return as !== undefined && !app.sessions?.[as] ? `${loginId(as)} failed` : captures.whyMissing(uses);
}

/** Sends the requests in order, with no browser. A user's session takes up the cookies that the app sets. */
export async function sendRequests(
  smoke: Smoke,
  app: App,
  captures: Captures,
  context: TierContext,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const mailWatch = new MailWatch(context.services?.mailbox?.messages ?? []);
  for (const request of smoke.requests ?? []) {
    if (context.signal.aborted) break;
    const [id, from] = [requestId(request), Date.now()];
    const uses = placeholderUses(request, request.source).map(({ placeholder }) => placeholder);
    const heldBack = whyHeldBack(request.as, uses, app, captures);
    const defect = heldBack ? undefined : await check(request, app, captures, mailWatch, context);
    mailWatch.noteRequest(request.method !== 'GET' && (defect !== undefined || !request.expect.mail));
    if (heldBack || defect) captures.lose(request, id);
    const period = { from, to: Date.now() };
    outcomes.push(heldBack ? notRun(id, heldBack) : { ...outcomeOf(id, defect, period.to - from), period });
    if (defect ?? request.hidden) await sleep(PAUSE_MS);
  }
  return outcomes;
}

async function check(
  request: HttpRequest,
  app: App,
  captures: Captures,
  mailWatch: MailWatch,
  context: TierContext,
): Promise<Defect | undefined> {
  const { spec, redactor, signal } = context;
  if (request.expect.mail) await mailWatch.begin(signal);
  const title = titleOf({ ...request, path: captures.inPath(request.path) });
  const reply = await send(request, app, captures, context).catch(messageOf);
  if (typeof reply === 'string')
    return {
      message: `${title} got no answer.`,
      details: plain(reply)
        .split('\n')[0]!
        .replace(/^\w+\.fetch: /, ''),
    };
  const graded = gradeReply(reply, request, captures);
  if (typeof graded === 'string')
    return {
      message: `${title} ${graded}.`,
      details: `The body: ${clip(redactor.redact(reply.body), 1500) || '(empty)'}`,
    };
  captures.keep(graded);

  const { mail } = request.expect;
  if (!mail) return undefined;
  const [to, texts] = [captures.inText(mail.to), mail.contains.map((text) => captures.inText(text))];
  if (await mailWatch.arrives(to, texts)) return undefined;
  const containing =
    texts.length > 0 ? ` that contains ${texts.map((text) => JSON.stringify(text)).join(' and ')}` : '';
  return {
    message: `${title} sent no mail to ${to}${containing}.`,
    details: mailWatch.describe(),
    // A hidden request's mail may arrive late.
    detailsForAgent: hasHiddenVisits(spec) ? '' : undefined,
  };
}

async function send(request: HttpRequest, app: App, captures: Captures, { spec, signal }: TierContext): Promise<Reply> {
  const { request: http } = await import('@playwright/test');
  const session = request.as === undefined ? undefined : app.sessions?.[request.as];
  const cookies = session?.storageState.cookies ?? [];
  const client = await http.newContext({ storageState: { cookies, origins: [] }, ignoreHTTPSErrors: true });
  const close = (): Promise<void> => client.dispose();
  signal.addEventListener('abort', close);
  try {
    const { type, data } = bodyOf(request, captures);
    const response = await client.fetch(urlOfPath(app.url, captures.inPath(request.path)), {
      method: request.method,
      headers: {
        // As a browser does. Frameworks refuse a write with no origin.
        ...(!['GET', 'HEAD'].includes(request.method) && { origin: new URL(app.url).origin }),
        ...(type && { 'content-type': type }),
        ...session?.headers,
        ...captures.inTexts(request.headers),
      },
      // As bytes, since Playwright would turn a text that is not JSON into JSON.
      data: data === undefined ? undefined : Buffer.from(data),
      maxRedirects: 0,
      timeout: spec.smoke!.defaults.timeoutMs,
    });
    if (session) session.storageState.cookies = (await client.storageState()).cookies;
    const body = new TextDecoder().decode(await response.body());
    return { status: response.status(), headers: response.headers(), body };
  } finally {
    signal.removeEventListener('abort', close);
    await close();
  }
}

function bodyOf({ json, form, body }: HttpRequest, captures: Captures): { type?: string; data?: string } {
  if (json !== undefined) return { type: 'application/json', data: toJson(captures.inJson(json)) };
  if (form)
    return { type: 'application/x-www-form-urlencoded', data: `${new URLSearchParams(captures.inTexts(form))}` };
  return body === undefined ? {} : { type: 'text/plain', data: captures.inText(body) };
}
