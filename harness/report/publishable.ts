// Text that leaves this machine for a pull request.
import { MASK, type Redactor } from '../system/redactor.js';

export interface Private {
  redactor: Redactor;
  /** A path in one of these is given from that folder. */
  projects: string[];
  /** A path in one of these loses its start. */
  others: string[];
}

const PASSWORD_IN_ADDRESS = /(?<=:\/\/)[^\s/@]+(?=@)/g;
const LONG_WORD = /[\w+=-]{20,}/g;

/** A copy of plain data, whose texts have no known secret and name no folder of this machine. */
export function publishable<Data>(data: Data, { redactor, projects, others }: Private): Data {
  const folders = [...projects, ...others].filter(({ length }) => length > 1).toSorted((a, b) => b.length - a.length);
  const names = folders.map((folder) => folder.replace(/[^\w/]/g, '\\$&')).join('|');
  const start = new RegExp(`(?:file://|/@fs|(?<![\\w.-]))(${names})(/|(?![\\w-]))`, 'g');
  const shorten = (_: string, folder: string, slash: string): string =>
    projects.includes(folder) ? (slash ? '' : '.') : `…${slash}`;
  const clean = (text: string): string =>
    redactor.redact(text).replace(start, shorten).replace(PASSWORD_IN_ADDRESS, MASK);
  return JSON.parse(
    JSON.stringify(data, (_, value: unknown) => (typeof value === 'string' ? clean(value) : value)),
  ) as Data;
}

/** What an app prints may hold tokens of its own, which the run does not know. */
export function withoutTokens(output: string): string {
  return output.replace(LONG_WORD, (word) => (/\d/.test(word) && /[a-z]/i.test(word) ? MASK : word));
}
