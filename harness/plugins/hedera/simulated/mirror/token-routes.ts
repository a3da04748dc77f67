import { entityNumber, timestampOf } from '../../units.js';
import type { Account, Allowance, Nft, Token } from '../state.js';
import { filterOf, listing, LISTING, type RestRequest, type Route } from './paging.js';
import { accountIn, liveAccounts } from './routes.js';
import { keyRow } from './rows.js';

type Answer<Subject> = (request: RestRequest, subject: Subject) => object | undefined;

export const TOKEN_ROUTES: Route[] = [
  [/^\/accounts\/([^/]+)\/tokens$/, [...LISTING, 'token.id'], ofAccount(holdings)],
  [
    /^\/accounts\/([^/]+)\/nfts$/,
    [...LISTING, 'token.id', 'serialnumber', 'spender.id'],
    ofAccount((request, { id }) => nfts(request, ({ owner }) => owner === id)),
  ],
  [
    /^\/accounts\/([^/]+)\/allowances\/(crypto|tokens|nfts)$/,
    [...LISTING, 'spender.id', 'token.id', 'account.id'],
    ofAccount(allowances),
  ],
  [/^\/tokens$/, [...LISTING, 'token.id', 'account.id'], tokens],
  [/^\/tokens\/([^/]+)$/, [], ofToken(tokenDetails)],
  [/^\/tokens\/([^/]+)\/balances$/, [...LISTING, 'account.id', 'account.balance'], ofToken(holders)],
  [
    /^\/tokens\/([^/]+)\/nfts$/,
    [...LISTING, 'account.id', 'serialnumber'],
    ofToken((request, { id }) => nfts(request, ({ token }) => token === id)),
  ],
  [/^\/tokens\/([^/]+)\/nfts\/(\d+)$/, [], ofToken(oneNft)],
];

function ofAccount(answer: Answer<Account>): Route[2] {
  return (request) => {
    const account = accountIn(request);
    return account && answer(request, account);
  };
}

function ofToken(answer: Answer<Token>): Route[2] {
  return (request) => {
    const token = request.state.findToken(request.id);
    return token && token.createdAt <= request.asOf ? answer(request, token) : undefined;
  };
}

function wantedTokens(request: RestRequest): Token[] {
  const isWanted = filterOf(request, 'token.id');
  return [...request.state.tokens.values()].filter(({ id, createdAt }) => createdAt <= request.asOf && isWanted(id));
}

function tokenRow({ id, name, symbol, decimals, isNft, keys }: Token): object {
  const type = isNft ? 'NON_FUNGIBLE_UNIQUE' : 'FUNGIBLE_COMMON';
  return { token_id: id, type, name, symbol, decimals, admin_key: keyRow(keys.adminKey) };
}

function tokens(request: RestRequest): object {
  const isHolder = filterOf(request, 'account.id');
  const accounts = liveAccounts(request).filter(({ id }) => isHolder(id));
  const held = wantedTokens(request).filter(({ id }) => accounts.some((account) => account.tokens.has(id)));
  return listing(request, 'tokens', 'asc', held.map(tokenRow));
}

function tokenDetails({ state, asOf }: RestRequest, token: Token): object {
  return {
    ...tokenRow(token),
    decimals: String(token.decimals),
    memo: token.memo,
    treasury_account_id: token.treasury,
    supply_key: keyRow(token.keys.supplyKey),
    supply_type: token.maxSupply ? 'FINITE' : 'INFINITE',
    initial_supply: String(token.initialSupply),
    max_supply: String(token.maxSupply),
    total_supply: String(state.supply(token.id, asOf)),
    created_timestamp: timestampOf(token.createdAt),
    deleted: false,
  };
}

function holdings(request: RestRequest, { id, tokens: held, createdAt }: Account): object {
  const rows = wantedTokens(request)
    .filter((token) => held.has(token.id))
    .map((token) => ({
      token_id: token.id,
      balance: request.state.balance(id, token.id, request.asOf),
      decimals: token.decimals,
      automatic_association: false,
      created_timestamp: timestampOf(createdAt > token.createdAt ? createdAt : token.createdAt),
      freeze_status: 'NOT_APPLICABLE',
      kyc_status: 'NOT_APPLICABLE',
    }));
  return listing(request, 'tokens', 'asc', rows);
}

function holders(request: RestRequest, { id, decimals }: Token): object {
  const { state, asOf } = request;
  const [isHolder, hasBalance] = [filterOf(request, 'account.id'), filterOf(request, 'account.balance')];
  const rows = liveAccounts(request)
    .filter((account) => account.tokens.has(id) && isHolder(account.id))
    .map((account) => ({ account: account.id, balance: state.balance(account.id, id, asOf), decimals }))
    .filter(({ balance }) => hasBalance(balance));
  return { timestamp: timestampOf(asOf), ...listing(request, 'balances', 'desc', rows) };
}

function nftRow({ token, serial, owner, spender, metadata, createdAt }: Nft): object {
  return {
    token_id: token,
    serial_number: serial,
    account_id: owner ?? null,
    spender: spender ?? null,
    metadata: metadata.toString('base64'),
    created_timestamp: timestampOf(createdAt),
    deleted: !owner,
  };
}

function nfts(request: RestRequest, keep: (nft: Nft) => boolean): object {
  const [isToken, isOwner] = [filterOf(request, 'token.id'), filterOf(request, 'account.id')];
  const [isSerial, isSpender] = [filterOf(request, 'serialnumber'), filterOf(request, 'spender.id')];
  const rows = request.state
    .nfts(request.asOf)
    .filter(
      (nft) => keep(nft) && isToken(nft.token) && isOwner(nft.owner) && isSerial(nft.serial) && isSpender(nft.spender),
    )
    .toSorted((a, b) => entityNumber(a.token) - entityNumber(b.token));
  return listing(request, 'nfts', 'desc', rows.map(nftRow));
}

function oneNft({ state, asOf, part }: RestRequest, { id }: Token): object | undefined {
  const nft = state.nfts(asOf).find(({ token, serial }) => token === id && serial === BigInt(part));
  return nft && nftRow(nft);
}

function allowances(request: RestRequest, { id }: Account): object {
  const { state, asOf, part: kind } = request;
  const [isToken, isSpender] = [
    filterOf(request, 'token.id'),
    filterOf(request, kind === 'nfts' ? 'account.id' : 'spender.id'),
  ];
  const kindOf = ({ token }: Allowance): string => {
    if (!token) return 'crypto';
    return state.tokens.get(token)?.isNft ? 'nfts' : 'tokens';
  };
  const rows = state
    .allowances(asOf)
    .filter((each) => each.owner === id && kindOf(each) === kind && isToken(each.token) && isSpender(each.spender))
    .map(({ owner, spender, token, amount, granted }) => ({
      owner,
      spender,
      token_id: token,
      ...(kind === 'nfts' ? { approved_for_all: true } : { amount, amount_granted: granted }),
    }));
  return listing(request, 'allowances', kind === 'crypto' ? 'desc' : 'asc', rows);
}
