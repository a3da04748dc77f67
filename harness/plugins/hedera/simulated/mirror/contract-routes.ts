import { toBeHex } from 'ethers/utils';
import { isCall, type CallEntry } from '../blocks.js';
import { isContract } from '../state.js';
import { contractRow, logRows, resultDetails, resultRow } from './contract-rows.js';
import { page, PAGING, requireTimeRange, type RestRequest, type Route } from './paging.js';

const TOPICS = ['topic0', 'topic1', 'topic2', 'topic3'];

export const CONTRACT_ROUTES: Route[] = [
  [/^\/contracts\/(?:([^/]+)\/)?results$/, [...PAGING, 'from'], results],
  [/^\/contracts\/(?:([^/]+)\/)?results\/logs$/, [...PAGING, ...TOPICS], logs],
  [/^\/contracts\/results\/([^/]+)$/, [], result],
  [/^\/contracts\/([^/]+)$/, [], contract],
];

function idOf({ state }: RestRequest, name: string): string {
  return (state.findToken(name) ?? state.find(name.toLowerCase()))?.id ?? name;
}

function results(request: RestRequest): object {
  const { state, id, url } = request;
  const from = url.searchParams.get('from');
  const { entries, links } = page(request, 'desc', ({ call, entityId }) =>
    Boolean(call && (!id || entityId === idOf(request, id)) && (!from || call.senderId === idOf(request, from))),
  );
  return { results: entries.filter(isCall).map((entry) => resultRow(state, entry)), links };
}

/** A page ends between transactions, so it may hold more logs than its limit. */
function logs(request: RestRequest): object {
  const { state, id, url } = request;
  const wanted = TOPICS.map((name) =>
    url.searchParams.getAll(name).map((topic) => toBeHex(topic.replace(/^(0x)?/, '0x'), 32)),
  );
  if (wanted.flat().length > 0) requireTimeRange(request);
  const matching = (entry: CallEntry): object[] =>
    logRows(state, entry).filter(
      ({ contract_id: emitter, topics }) =>
        (!id || emitter === idOf(request, id)) &&
        wanted.every((any, index) => any.length === 0 || any.includes(topics[index] ?? '')),
    );
  const { entries, links } = page(request, 'desc', (entry) => isCall(entry) && matching(entry).length > 0);
  const inOrder = (rows: object[]): object[] => (url.searchParams.get('order') === 'asc' ? rows : rows.toReversed());
  return { logs: entries.filter(isCall).flatMap((entry) => inOrder(matching(entry))), links };
}

function result({ state, id, asOf }: RestRequest): object | undefined {
  const entry = state.entries.filter(isCall).find((each) => [each.id, each.call.transaction.hash].includes(id));
  return entry && entry.at <= asOf ? resultDetails(state, entry) : undefined;
}

function contract({ state, id, asOf }: RestRequest): object | undefined {
  const account = state.find(id);
  return account && isContract(account) && account.createdAt <= asOf ? contractRow(account) : undefined;
}
