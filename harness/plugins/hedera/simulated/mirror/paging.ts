import { entityNumber, NANOS_IN_SECOND, nanosOf, timestampOf } from '../../units.js';
import type { Entry, State } from '../state.js';

const MAX_ROWS = 100;
const MAX_SEARCH_NANOS = 604_800n * NANOS_IN_SECOND;
export const PAGING = ['timestamp', 'order', 'limit'];
/** `skip` is ours, and stands only in `links.next`. */
export const LISTING = ['order', 'limit', 'skip'];
export const NO_MORE = { links: { next: null } };

export interface RestRequest {
  state: State;
  url: URL;
  /** The id or `0x` address in the path. */
  id: string;
  /** What follows it, such as a serial number. */
  part: string;
  /** The mirror knows nothing after this. */
  asOf: bigint;
}

/** `answer` returns undefined for a 404. */
export type Route = [path: RegExp, parameters: string[], answer: (request: RestRequest) => object | undefined];

/** Hedera's mirror would refuse the request too. */
export class BadRequest extends Error {}

function invalid(name: string): never {
  throw new BadRequest(`Invalid parameter: ${name}`);
}

export function choiceOf({ url }: RestRequest, name: string, choices: string[]): string | undefined {
  const value = url.searchParams.get(name)?.toLowerCase();
  return value === undefined || choices.includes(value) ? value : invalid(name);
}

function numberOf(state: State, name: string, text: string): bigint {
  if (name === 'timestamp') return /^\d+(\.\d{1,9})?$/.test(text) ? nanosOf(text) : invalid(name);
  if (/^(0x)?[\da-f]{40}$/i.test(text)) {
    const address = text.toLowerCase().replace(/^(0x)?/, '0x');
    return BigInt(entityNumber((state.find(address) ?? state.findToken(address))?.id ?? '0.0.0'));
  }
  return BigInt(/^(?:0\.){0,2}(\d+)$/.exec(text)?.[1] ?? invalid(name));
}

function boundsOf({ state, url }: RestRequest, name: string): { operator: string; limit: bigint }[] {
  return url.searchParams.getAll(name).map((bound) => {
    const [, operator = 'eq', text = ''] = /^(?:(eq|ne|gte?|lte?):)?(.*)$/s.exec(bound)!;
    return { operator, limit: numberOf(state, name, text) };
  });
}

/** The test of a parameter such as `token.id=gte:0.0.5`, for a number or an id. Of several equalities, one must hold. */
export function filterOf(request: RestRequest, name: string): (value: bigint | number | string | undefined) => boolean {
  const bounds = boundsOf(request, name);
  const wanted = bounds.filter(({ operator }) => operator === 'eq').map(({ limit }) => limit);
  return (value) => {
    if (value === undefined) return bounds.length === 0;
    const found = BigInt(typeof value === 'string' ? entityNumber(value) : value);
    return bounds.every(({ operator, limit }) => {
      const order = { gt: found > limit, gte: found >= limit, lt: found < limit, lte: found <= limit };
      return { ...order, eq: wanted.includes(found), ne: found !== limit }[operator];
    });
  };
}

export function requireTimeRange(request: RestRequest): void {
  const bounds = boundsOf(request, 'timestamp');
  const limitsOf = (prefix: string): bigint[] =>
    bounds.filter(({ operator }) => operator.startsWith(prefix)).map(({ limit }) => limit);
  const isShort = limitsOf('gt').some((from) =>
    limitsOf('lt').some((to) => from <= to && to - from <= MAX_SEARCH_NANOS),
  );
  if (!isShort && limitsOf('eq').length === 0)
    throw new BadRequest('Cannot search topics without a valid timestamp range: it needs both bounds, within 7d');
}

function arranged<Row>(
  request: RestRequest,
  usualOrder: string,
  rows: Row[],
): { all: Row[]; limit: number; order: string } {
  const order = choiceOf(request, 'order', ['asc', 'desc']) ?? usualOrder;
  const limit = request.url.searchParams.get('limit') ?? '25';
  if (!/^0*[1-9]\d*$/.test(limit)) invalid('limit');
  return { all: order === 'asc' ? rows : rows.toReversed(), limit: Math.min(Number(limit), MAX_ROWS), order };
}

export function page(
  request: RestRequest,
  usualOrder: string,
  keep: (entry: Entry) => boolean,
): { entries: Entry[]; links: object } {
  const isInTime = filterOf(request, 'timestamp');
  const kept = request.state.entries.filter((entry) => entry.at <= request.asOf && isInTime(entry.at) && keep(entry));
  const { all, limit, order } = arranged(request, usualOrder, kept);
  const entries = all.slice(0, limit);
  if (all.length <= limit) return { entries, ...NO_MORE };
  const next = new URL(request.url);
  next.searchParams.append('timestamp', `${order === 'asc' ? 'gt' : 'lt'}:${timestampOf(entries.at(-1)!.at)}`);
  return { entries, links: { next: next.pathname + next.search } };
}

/** A page of rows that are given in ascending order, under `key`. */
export function listing(request: RestRequest, key: string, usualOrder: string, rows: object[]): object {
  const { all, limit } = arranged(request, usualOrder, rows);
  const next = new URL(request.url);
  const skip = Number(next.searchParams.get('skip'));
  next.searchParams.set('skip', String(skip + limit));
  const links = { next: all.length > skip + limit ? next.pathname + next.search : null };
  return { [key]: all.slice(skip, skip + limit), links };
}
