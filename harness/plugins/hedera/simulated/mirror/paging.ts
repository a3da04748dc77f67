import { nanosOf, timestampOf } from '../../units.js';
import type { Entry, State } from '../state.js';

const MAX_ROWS = 100;
export const PAGING = ['timestamp', 'order', 'limit'];
export const NO_MORE = { links: { next: null } };

export interface RestRequest {
  state: State;
  url: URL;
  /** The id or `0x` address in the path. */
  id: string;
  /** The mirror knows nothing after this. */
  asOf: bigint;
}

/** `answer` returns undefined for a 404. */
export type Route = [path: RegExp, parameters: string[], answer: (request: RestRequest) => object | undefined];

export function page(
  { state, url, asOf }: RestRequest,
  usualOrder: string,
  keep: (entry: Entry) => boolean,
): { entries: Entry[]; links: object } {
  const isAscending = (url.searchParams.get('order') ?? usualOrder) === 'asc';
  const limit = Math.min(Math.max(Number(url.searchParams.get('limit')) || 25, 1), MAX_ROWS);
  const bounds = url.searchParams.getAll('timestamp');
  const all = state.entries.filter(
    (entry) => entry.at <= asOf && bounds.every((bound) => isWithin(entry.at, bound)) && keep(entry),
  );
  const entries = (isAscending ? all : all.toReversed()).slice(0, limit);
  if (all.length <= limit) return { entries, ...NO_MORE };
  const next = new URL(url);
  next.searchParams.append('timestamp', `${isAscending ? 'gt' : 'lt'}:${timestampOf(entries.at(-1)!.at)}`);
  return { entries, links: { next: next.pathname + next.search } };
}

function isWithin(at: bigint, bound: string): boolean {
  const [timestamp = '', operator = 'eq'] = bound.split(':').toReversed();
  const limit = nanosOf(timestamp);
  return { eq: at === limit, gt: at > limit, gte: at >= limit, lt: at < limit, lte: at <= limit }[operator] ?? false;
}
