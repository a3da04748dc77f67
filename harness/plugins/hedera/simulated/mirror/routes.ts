import { blockRow, accountRow, messageRow, tokenBalanceRows, tokenRow, transactionRow } from './rows.js';
import { lastClosedBlock } from '../blocks.js';
import type { Account, Entry } from '../state.js';
import { NO_MORE, page, PAGING, type RestRequest, type Route } from './paging.js';

export const ROUTES: Route[] = [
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
    ({ state, asOf }) => ({ blocks: [blockRow(state, lastClosedBlock(state, asOf))], ...NO_MORE }),
  ],
];

function withAccount({ state, id, asOf }: RestRequest, describe: (account: Account) => object): object | undefined {
  const account = state.find(id);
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
  const family = state.entries.filter((entry) => entry.id === id && entry.at <= asOf);
  return family.length > 0 ? { transactions: family.map(transactionRow) } : undefined;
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
  const found = state.findToken(id);
  return found && found.createdAt <= asOf ? tokenRow(state, found, asOf) : undefined;
}
