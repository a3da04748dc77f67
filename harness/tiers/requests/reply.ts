import type { StorageState } from '../../browser/session.js';
import type { CapturePlace, HttpRequest } from '../../spec/schemas/requests.js';
import { parseHtml } from '../../system/html.js';
import { valuesAtPath } from '../static/json.js';
import type { Captures } from './captures.js';
import { parseJson } from './exact-json.js';
import { whatIsMissing } from './json-subset.js';

export interface Reply {
  url: string;
  status: number;
  headers: Record<string, string>;
  body: string;
  /** All that the client holds after it. */
  cookies: StorageState['cookies'];
}

/** What is wrong with the reply, as the end of a sentence about the request; or else the values that it captures. */
export async function gradeReply(
  reply: Reply,
  { expect, capture = {} }: HttpRequest,
  captures: Captures,
): Promise<string | Record<string, unknown>> {
  const { status, headers, body } = reply;
  if (expect.status ? status !== expect.status : status < 200 || status > 299) {
    const to = headers.location && status < 400 ? ` (to ${headers.location})` : '';
    return `answered with status ${status}${to}, not ${expect.status ?? 'one from 200 to 299'}`;
  }
  for (const [name, wanted] of Object.entries(captures.inTexts(expect.headers))) {
    const value = headers[name];
    if (value === undefined) return `answered with no header "${name}"`;
    if (!value.toLowerCase().includes(wanted.toLowerCase()))
      return `answered with "${name}: ${value}", which lacks ${JSON.stringify(wanted)}`;
  }
  const lacking = expect.text.map((text) => captures.inText(text)).find((text) => !body.includes(text));
  if (lacking !== undefined) return `answered with a body that lacks ${JSON.stringify(lacking)}`;

  const sources = Object.entries(capture);
  let json: unknown;
  try {
    if (expect.json !== undefined || sources.some(([, from]) => typeof from === 'string')) json = parseJson(body);
  } catch {
    return 'answered with a body that is not JSON';
  }
  const missing = expect.json !== undefined && whatIsMissing(json, captures.inJson(expect.json));
  if (missing) return `answered with other JSON: ${missing}`;

  const values: Record<string, unknown> = {};
  for (const [name, from] of sources) {
    values[name] = typeof from === 'string' ? valuesAtPath(json, from)[0] : await valueIn(reply, from);
    if ((values[name] ?? '') === '') return `answered with no value at ${JSON.stringify(from)}`;
  }
  return values;
}

async function valueIn({ headers, cookies, body }: Reply, from: CapturePlace): Promise<string | undefined> {
  if (from.header) return headers[from.header.toLowerCase()];
  if (from.cookie) return cookies.find(({ name }) => name === from.cookie)?.value;
  const element = (await parseHtml(body)).querySelector(from.html!);
  if (from.attribute) return element?.getAttribute(from.attribute);
  return element?.getAttribute('value') ?? element?.getAttribute('content') ?? element?.text.trim();
}
