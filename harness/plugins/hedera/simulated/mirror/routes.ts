import { NANOS_IN_SECOND, nanosOf, timestampOf } from '../../units.js';
import { lastClosedBlock } from '../blocks.js';
import { GAS_PRICE } from '../evm/constants.js';
import { CENTS_IN_HBAR } from '../prices.js';
import type { Account, Entry } from '../state.js';
import { choiceOf, filterOf, listing, LISTING, NO_MORE, page, PAGING, type RestRequest, type Route } from './paging.js';
import { accountRow, balanceOf, blockRow, keyRow, messageRow, transactionRow } from './rows.js';

export const ROUTES: Route[] = [
  [/^\/accounts\/([^/]+)$/, ['transactions', 'transactiontype', 'order', 'limit'], account],
  [/^\/balances$/, [...LISTING, 'account.id'], balances],
  [/^\/transactions$/, [...PAGING, 'account.id', 'transactiontype', 'result', 'type'], transactions],
  [/^\/transactions\/([^/]+)$/, ['nonce', 'scheduled'], transaction],
  [/^\/topics\/messages\/(\d+\.?\d*)$/, [], (request) => message(request, ({ at }) => at === nanosOf(request.id))],
  [/^\/topics\/([^/]+)$/, [], topic],
  [/^\/topics\/([^/]+)\/messages$/, [...PAGING, 'sequencenumber', 'encoding'], messages],
  [/^\/topics\/([^/]+)\/messages\/(\d+)$/, [], numberedMessage],
  [
    /^\/blocks$/,
    ['order', 'limit'],
    ({ state, asOf }) => ({ blocks: [blockRow(state, lastClosedBlock(state, asOf))], ...NO_MORE }),
  ],
  [/^\/network\/exchangerate$/, [], exchangeRate],
  [/^\/network\/fees$/, ['order'], gasPrices],
];

function isLive({ createdAt, deletedAt }: Account, asOf: bigint): boolean {
  return createdAt <= asOf && (deletedAt === undefined || deletedAt > asOf);
}

export function liveAccounts({ state, asOf }: RestRequest): Account[] {
  return [...state.accounts.values()].filter((each) => isLive(each, asOf));
}

export function accountIn({ state, id, asOf }: RestRequest): Account | undefined {
  const found = state.find(/^\d+$/.test(id) ? `0.0.${id}` : id);
  return found && isLive(found, asOf) ? found : undefined;
}

function account(request: RestRequest): object | undefined {
  const found = accountIn(request);
  if (!found) return undefined;
  const url = new URL('/api/v1/transactions', request.url);
  url.search = request.url.search;
  url.searchParams.delete('transactions');
  url.searchParams.set('account.id', found.id);
  const isListed = choiceOf(request, 'transactions', ['true', 'false']) !== 'false';
  const history = isListed ? transactions({ ...request, url }) : { transactions: [], ...NO_MORE };
  return { ...accountRow(request.state, found, request.asOf), ...history };
}

function balances(request: RestRequest): object {
  const { state, asOf } = request;
  const isWanted = filterOf(request, 'account.id');
  const rows = liveAccounts(request)
    .filter(({ id }) => isWanted(id))
    .map((each) => ({ account: each.id, ...balanceOf(state, each, asOf) }));
  return { timestamp: timestampOf(asOf), ...listing(request, 'balances', 'desc', rows) };
}

function transactions(request: RestRequest): object {
  const types = request.url.searchParams.getAll('transactiontype').map((type) => type.toUpperCase());
  const isParty = filterOf(request, 'account.id');
  const outcome = choiceOf(request, 'result', ['success', 'fail']);
  const side = choiceOf(request, 'type', ['credit', 'debit']);
  const hasParty = ({ movements }: Entry): boolean =>
    movements.some(({ account: id, amount }) => isParty(id) && (!side || amount > 0n === (side === 'credit')));
  const matches = (entry: Entry): boolean =>
    (types.length === 0 || types.includes(entry.name)) &&
    (!outcome || (entry.result === 'SUCCESS') === (outcome === 'success')) &&
    ((!side && isParty(undefined)) || hasParty(entry));
  const { entries, links } = page(request, 'desc', matches);
  return { transactions: entries.map(transactionRow), links };
}

function transaction(request: RestRequest): object | undefined {
  const { state, id, asOf } = request;
  const hasNonce = filterOf(request, 'nonce');
  const family = state.entries.filter((each) => each.id === id && each.at <= asOf && hasNonce(each.parent?.nonce ?? 0));
  const isFound = family.length > 0 && choiceOf(request, 'scheduled', ['true', 'false']) !== 'true';
  return isFound ? { transactions: family.map(transactionRow) } : undefined;
}

function topic({ state, id, asOf }: RestRequest): object | undefined {
  const found = state.topics.get(id);
  if (!found || found.createdAt > asOf) return undefined;
  const { memo, submitKey, createdAt } = found;
  return {
    topic_id: id,
    memo,
    submit_key: keyRow(submitKey),
    created_timestamp: timestampOf(createdAt),
    deleted: false,
  };
}

function messages(request: RestRequest): object {
  const hasNumber = filterOf(request, 'sequencenumber');
  const isText = choiceOf(request, 'encoding', ['base64', 'utf8', 'utf-8'])?.startsWith('utf');
  const matches = (entry: Entry): boolean =>
    Boolean(entry.message) && entry.entityId === request.id && hasNumber(entry.message?.sequenceNumber);
  const { entries, links } = page(request, 'asc', matches);
  return { messages: entries.map((entry) => messageRow(entry, isText)), links };
}

function message({ state, asOf }: RestRequest, isWanted: (entry: Entry) => boolean): object | undefined {
  const found = state.entries.find((entry) => entry.message && entry.at <= asOf && isWanted(entry));
  return found && messageRow(found);
}

function numberedMessage(request: RestRequest): object | undefined {
  const { id, part } = request;
  return message(request, (entry) => entry.entityId === id && entry.message?.sequenceNumber === Number(part));
}

function exchangeRate({ asOf }: RestRequest): object {
  const rate = { cent_equivalent: CENTS_IN_HBAR, hbar_equivalent: 1, expiration_time: asOf / NANOS_IN_SECOND + 3600n };
  return { current_rate: rate, next_rate: rate, timestamp: timestampOf(asOf) };
}

function gasPrices({ asOf }: RestRequest): object {
  const types = ['ContractCall', 'ContractCreate', 'EthereumTransaction'];
  return { fees: types.map((type) => ({ gas: GAS_PRICE, transaction_type: type })), timestamp: timestampOf(asOf) };
}
