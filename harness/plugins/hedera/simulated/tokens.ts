import { z } from 'zod';
import { entityNumber } from '../units.js';
import { operation } from './operation.js';
import { ensure } from './state.js';
import { absent, accountName, int64, none, publicKey, tokenId } from './wire.js';

const FUNGIBLE = 0;
const INFINITE_SUPPLY = 0;
const MAX_NAME_BYTES = 100;
const MAX_SUPPLY = 2n ** 63n - 1n;

export const tokenCreation = operation(
  'TOKENCREATION',
  z.object({
    name: z.string(),
    symbol: z.string(),
    decimals: z.number(),
    initialSupply: int64,
    treasury: accountName.nullish(),
    adminKey: publicKey.nullish(),
    supplyKey: publicKey.nullish(),
    tokenType: z.literal(FUNGIBLE),
    supplyType: z.literal(INFINITE_SUPPLY),
    freezeDefault: z.literal(false),
    kycKey: absent,
    customFees: none,
  }),
  ({ name, symbol, decimals, initialSupply, adminKey, supplyKey, ...body }, { state, at, requireSignature }) => {
    ensure(name, 'MISSING_TOKEN_NAME');
    ensure(symbol, 'MISSING_TOKEN_SYMBOL');
    ensure(Buffer.byteLength(name) <= MAX_NAME_BYTES, 'TOKEN_NAME_TOO_LONG');
    ensure(Buffer.byteLength(symbol) <= MAX_NAME_BYTES, 'TOKEN_SYMBOL_TOO_LONG');
    ensure(initialSupply >= 0n && initialSupply <= MAX_SUPPLY, 'INVALID_TOKEN_INITIAL_SUPPLY');
    ensure(decimals >= 0, 'INVALID_TOKEN_DECIMALS');
    ensure(body.treasury, 'INVALID_TREASURY_ACCOUNT_FOR_TOKEN');
    const treasury = state.liveAccount(body.treasury);
    requireSignature(treasury.key);
    if (adminKey) requireSignature(adminKey);
    const id = state.newId();
    state.tokens.set(id, { id, name, symbol, decimals, supplyKey, treasury: treasury.id, createdAt: at });
    treasury.tokens.add(id);
    return {
      entityId: id,
      movements: [{ account: treasury.id, token: id, amount: initialSupply }],
      receipt: { tokenID: { tokenNum: entityNumber(id) } },
    };
  },
);

export const tokenAssociate = operation(
  'TOKENASSOCIATE',
  z.object({ account: accountName, tokens: z.array(tokenId) }),
  (body, { state, requireSignature }) => {
    const account = state.liveAccount(body.account);
    requireSignature(account.key);
    for (const token of body.tokens) {
      ensure(state.tokens.has(token), 'INVALID_TOKEN_ID');
      ensure(!account.tokens.has(token), 'TOKEN_ALREADY_ASSOCIATED_TO_ACCOUNT');
    }
    for (const token of body.tokens) account.tokens.add(token);
    return { entityId: account.id };
  },
);

export const tokenMint = operation(
  'TOKENMINT',
  z.object({ token: tokenId, amount: int64, metadata: none }),
  (body, { state, requireSignature }) => {
    const token = state.tokens.get(body.token);
    ensure(token, 'INVALID_TOKEN_ID');
    ensure(token.supplyKey, 'TOKEN_HAS_NO_SUPPLY_KEY');
    requireSignature(token.supplyKey);
    const supply = state.supply(token.id);
    ensure(body.amount >= 0n && supply + body.amount <= MAX_SUPPLY, 'INVALID_TOKEN_MINT_AMOUNT');
    return {
      entityId: token.id,
      movements: [{ account: token.treasury, token: token.id, amount: body.amount }],
      receipt: { newTotalSupply: String(supply + body.amount) },
    };
  },
);
