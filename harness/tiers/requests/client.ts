import { createReadStream } from 'node:fs';
import path from 'node:path';
import { MIMEType } from 'node:util';
import type { APIRequestContext } from '@playwright/test';
import { isOnApp, shortAddress, urlOfPath } from '../../browser/addresses.js';
import type { HttpRequest } from '../../spec/schemas/requests.js';
import { loginForms } from '../../spec/users.js';
import { bestEffort } from '../../system/errors.js';
import type { TierContext } from '../tier.js';
import { CSRF_NAME, csrfHeaders, csrfTokenIn } from '../users/csrf.js';
import { noHabits, type Habits } from '../users/habits.js';
import type { LiveSession } from '../users/live-session.js';
import type { Captures } from './captures.js';
import { mayLackCsrfToken } from './csrf-refusal.js';
import { toJson } from './exact-json.js';
import type { Reply } from './reply.js';

const READS = ['GET', 'HEAD'];
const MAX_TOKEN_PAGES = 8;

type FetchOptions = NonNullable<Parameters<APIRequestContext['fetch']>[1]>;

export interface Sender {
  appUrl: string;
  captures: Captures;
  /** Absent for a visitor. */
  user: LiveSession | undefined;
  context: TierContext;
}

/** Whether the harness supplies its CSRF token. One that states a token, or comes from another origin, gets none. */
export function getsCsrfToken({ method, csrf, headers = {}, form = {} }: HttpRequest): boolean {
  const statesOne = Object.keys({ ...headers, ...form }).some((name) => CSRF_NAME.test(name));
  return !READS.includes(method) && (csrf ?? (!statesOne && !('origin' in headers)));
}

/** Sends a request as the app's own page would. A user's session takes up the cookies that the app sets. */
export async function send(request: HttpRequest, sender: Sender): Promise<Reply> {
  const { request: http } = await import('@playwright/test');
  const { user, context } = sender;
  const cookies = user?.session.storageState.cookies ?? [];
  const client = await http.newContext({ storageState: { cookies, origins: [] }, ignoreHTTPSErrors: true });
  const close = (): Promise<void> => client.dispose();
  context.signal.addEventListener('abort', close);
  try {
    const reply = await new Exchange(request, sender, client).run();
    user?.takeCookies(reply.cookies);
    return reply;
  } finally {
    context.signal.removeEventListener('abort', close);
    await close();
  }
}

class Exchange {
  readonly #habits: Habits;
  readonly #path: string;

  constructor(
    private readonly request: HttpRequest,
    private readonly sender: Sender,
    private readonly client: APIRequestContext,
  ) {
    this.#habits = sender.user?.habits ?? noHabits();
    this.#path = sender.captures.inPath(request.path);
  }

  /** A token may be missing, or good for one use. So a refusal is final only once no other token is to be had. */
  async run(): Promise<Reply> {
    const sent = await this.#csrfHeaders();
    const reply = await this.#submit(sent);
    if (!getsCsrfToken(this.request) || !(await mayLackCsrfToken(reply))) return reply;
    await this.#lookForToken();
    const found = await this.#csrfHeaders();
    if (JSON.stringify(found) !== JSON.stringify(sent)) return this.#submit(found);
    return { ...reply, cookies: (await this.client.storageState()).cookies };
  }

  async #csrfHeaders(): Promise<Record<string, string>> {
    if (!getsCsrfToken(this.request)) return {};
    const { cookies } = await this.client.storageState();
    const headers = csrfHeaders(cookies, this.#habits.csrfToken, this.#habits.writeHeaders);
    this.sender.context.redactor.add(Object.values(headers));
    return headers;
  }

  /** Loads the pages from which a person could have sent it, until one gives a token. */
  async #lookForToken(): Promise<void> {
    const { appUrl, context } = this.sender;
    const { csrfSource, home = '/' } = this.#habits;
    const own = this.#path.split('?')[0]!;
    const loginPages = loginForms(context.spec).map((form) => form.path);
    const paths = new Set([csrfSource ?? home, home, own, path.posix.dirname(own), `${own}/new`, ...loginPages]);
    for (const each of paths) {
      const page = await this.#fetch(each, { method: 'GET' }).catch(() => undefined);
      if (page?.hasCsrfToken) return;
      const next = page?.headers.location && new URL(page.headers.location, page.url).href;
      if (next && isOnApp(next, appUrl) && paths.size < MAX_TOKEN_PAGES) paths.add(shortAddress(next, appUrl));
    }
  }

  #submit(csrf: Record<string, string>): Promise<Reply> {
    const { method, headers, form, files } = this.request;
    const { appUrl, captures } = this.sender;
    const { origin } = new URL(appUrl);
    const { headers: declared, ...body } = this.#body();
    const isOwnWrite = !READS.includes(method) && !headers?.origin;
    const scripted = this.#habits.writeHeaders['x-requested-with'];
    return this.#fetch(this.#path, {
      method,
      ...body,
      headers: {
        // As a browser does. Frameworks refuse a write with no origin.
        ...(isOwnWrite && { origin, referer: `${origin}/`, 'sec-fetch-site': 'same-origin' }),
        ...(scripted && getsCsrfToken(this.request) && !form && !files && { 'x-requested-with': scripted }),
        ...declared,
        ...csrf,
        ...this.sender.user?.session.headers,
        ...captures.inTexts(headers),
      },
    });
  }

  #body(): FetchOptions {
    const { json, form, files, body } = this.request;
    const { captures, context } = this.sender;
    // As bytes, since Playwright would turn a text that is not JSON into JSON, and round a long number.
    const bytes = (type: string, text: string): FetchOptions => ({
      headers: { 'content-type': type },
      data: Buffer.from(text),
    });
    if (json !== undefined) return bytes('application/json', toJson(captures.inJson(json)));
    if (body !== undefined) return bytes('text/plain', captures.inText(body));
    const token = getsCsrfToken(this.request) ? this.#habits.csrfToken : undefined;
    const fields = { ...(token?.field && { [token.field]: token.value }), ...captures.inTexts(form) };
    if (!files) return form ? { form: fields } : {};
    const streams = Object.entries(files).map(([name, file]) => [
      name,
      createReadStream(path.resolve(context.spec.root, file)),
    ]);
    return { multipart: { ...fields, ...Object.fromEntries(streams) } };
  }

  async #fetch(target: string, options: FetchOptions): Promise<Reply & { hasCsrfToken: boolean }> {
    const { appUrl, user, context } = this.sender;
    const response = await this.client.fetch(urlOfPath(appUrl, target), {
      ...options,
      headers: { ...this.#habits.credentials, ...user?.session.headers, ...options.headers },
      maxRedirects: 0,
      timeout: context.spec.smoke!.defaults.timeoutMs,
    });
    const headers = response.headers();
    const charset = bestEffort(() => new MIMEType(headers['content-type']!).params.get('charset'));
    const decoder = bestEffort(() => new TextDecoder(charset!)) ?? new TextDecoder();
    const answer = { url: response.url(), headers, body: decoder.decode(await response.body()) };
    const token = response.status() < 300 ? await csrfTokenIn(answer) : undefined;
    if (token) {
      this.#habits.csrfToken = token;
      context.redactor.add([token.value]);
    }
    const { cookies } = await this.client.storageState();
    return { ...answer, status: response.status(), cookies, hasCsrfToken: token !== undefined };
  }
}
