import type { HttpRequest } from '../../spec/schemas/requests.js';
import { valuesAtPath } from '../static/json.js';
import type { Captures } from './captures.js';
import { parseJson } from './exact-json.js';
import { whatIsMissing } from './json-subset.js';

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** What is wrong with the reply, as the end of a sentence about the request; or else the values that it captures. */
export function gradeReply(
  { status, headers, body }: Reply,
  { expect, capture = {} }: HttpRequest,
  captures: Captures,
): string | Record<string, unknown> {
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
  if (expect.json === undefined && Object.keys(capture).length === 0) return {};

  let json: unknown;
  try {
    json = parseJson(body);
  } catch {
    return 'answered with a body that is not JSON';
  }
  const missing = expect.json !== undefined && whatIsMissing(json, captures.inJson(expect.json));
  if (missing) return `answered with other JSON: ${missing}`;
  const values = Object.entries(capture).map(([name, path]) => [name, valuesAtPath(json, path)[0]] as const);
  const empty = values.find(([, value]) => value === undefined || value === null || value === '');
  return empty ? `answered with no value at "${capture[empty[0]]}"` : Object.fromEntries(values);
}
