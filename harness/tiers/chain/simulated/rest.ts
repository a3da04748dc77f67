import { nanosOf, timestampOf } from '../units.js';
import { accountRow, messageRow, tokenBalanceRows, tokenRow, transactionRow } from './rows.js';
import type { Account, Entry, State } from './state.js';

const MAX_ROWS = 100;
const PAGING = ['timestamp', 'order', 'limit'];
const NO_MORE = { links: { next: null } };

interface RestRequest {
  state: State;
  url: URL;
  /** The id in the path. */
  id: string;
  /** The mirror knows nothing after this. */
  asOf: bigint;
}

/** `answer` returns undefined for a 404. */
type Route = [path: RegExp, parameters: string[], answer: (request: RestRequest) => object | undefined];

const ROUTES: Route[] = [
  [/^\/accounts\/([^/]+)$/, ['transactions'], (q) => withAccount(q, (account) => accountRow(q.state, account, q.asOf))],
  [
    /^\/accounts\/([^/]+)\/tokens$/,
    [],
    (q) => withAccount(q, (account) => ({ tokens: tokenBalanceRows(q.state, account, q.asOf), ...NO_MORE })),
  ],
  [/^\/transactions$/, [...PAGING, 'account.id', 'transactiontype'], transactions],
  [/^\/transactions\/([^/]+)$/, [], transaction],
  [/^\/topics\/([^/]+)$/, [], topic],
  [/^\/topics\/([^/]+)\/messages$/, PAGING, messages],
  [/^\/tokens\/([^/]+)$/, [], token],
  [
    /^\/blocks$/,
    ['order', 'limit'],
    ({ asOf }) => ({ blocks: [{ timestamp: { to: timestampOf(asOf) } }], ...NO_MORE }),
  ],
  // With no EVM there are no results, so the list is empty and not a 404.
  [/^\/contracts\/results$/, [...PAGING, 'from'], () => ({ results: [], ...NO_MORE })],
];

export function answerRest(state: State, url: URL, asOf: bigint): { status: number; body: object } {
  const error = (status: number, message: string): { status: number; body: object } => ({
    status,
    body: { _status: { messages: [{ message }] } },
  });
  const path = /^\/api\/v1(\/.*?)\/?$/.exec(url.pathname)?.[1] ?? '';
  const route = ROUTES.find(([pattern]) => pattern.test(path));
  if (!route) return error(400, `NOT_SUPPORTED: the simulated mirror has no route ${url.pathname}`);
  const [pattern, parameters, answer] = route;
  const unknown = [...url.searchParams.keys()].find((name) => !parameters.includes(name));
  if (unknown) return error(400, `NOT_SUPPORTED: the simulated mirror has no parameter ${unknown} here`);
  if (url.searchParams.getAll('timestamp').some((bound) => !/^((gte?|lte?|eq):)?\d+(\.\d{1,9})?$/.test(bound)))
    return error(400, 'Invalid parameter: timestamp');
  const body = answer({ state, url, asOf, id: pattern.exec(path)?.[1]?.toLowerCase() ?? '' });
  return body ? { status: 200, body } : error(404, 'Not found');
}

function withAccount({ state, id, asOf }: RestRequest, describe: (account: Account) => object): object | undefined {
  const account = state.find(/^[\da-f]{40}$/.test(id) ? `0x${id}` : id);
  const isLive = account && account.createdAt <= asOf && (account.deletedAt === undefined || account.deletedAt > asOf);
  return isLive ? describe(account) : undefined;
}

function transactions(request: RestRequest): object {
  const { searchParams } = request.url;
  const [party, type] = [searchParams.get('account.id'), searchParams.get('transactiontype')?.toUpperCase()];
  const matches = ({ name, movements }: Entry): boolean =>
    (!type || name === type) && (!party || movements.some(({ account }) => account === party));
  const { entries, links } = page(request, 'desc', matches);
  return { transactions: entries.map(transactionRow), links };
}

function transaction({ state, id, asOf }: RestRequest): object | undefined {
  const entry = state.entries.find((candidate) => candidate.id === id && candidate.at <= asOf);
  return entry && { transactions: [transactionRow(entry)] };
}

function topic({ state, id, asOf }: RestRequest): object | undefined {
  const found = state.topics.get(id);
  return found && found.createdAt <= asOf ? { topic_id: id, memo: found.memo, deleted: false } : undefined;
}

function messages(request: RestRequest): object {
  const matches = ({ message, entityId }: Entry): boolean => Boolean(message) && entityId === request.id;
  const { entries, links } = page(request, 'asc', matches);
  return { messages: entries.map(messageRow), links };
}

function token({ state, id, asOf }: RestRequest): object | undefined {
  const found = state.tokens.get(id);
  return found && found.createdAt <= asOf ? tokenRow(state, found, asOf) : undefined;
}

function page(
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
