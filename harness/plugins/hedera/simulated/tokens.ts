import { z } from 'zod';
import { entityNumber, NANOS_IN_SECOND } from '../units.js';
import { checkText, isBetween, LIMITS } from './limits.js';
import { operation, type OperationContext } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure, isContract, type Token } from './state.js';
import { absent, accountName, anyKey, bytes, int64, none, seconds, tokenId } from './wire.js';

/** Each key that a token may have, and the status if it is malformed. */
export const TOKEN_KEYS = {
  adminKey: 'INVALID_ADMIN_KEY',
  supplyKey: 'INVALID_SUPPLY_KEY',
  freezeKey: 'INVALID_FREEZE_KEY',
  wipeKey: 'INVALID_WIPE_KEY',
  pauseKey: 'INVALID_PAUSE_KEY',
  feeScheduleKey: 'INVALID_CUSTOM_FEE_SCHEDULE_KEY',
} as const;
const KEY_NAMES = Object.keys(TOKEN_KEYS) as (keyof typeof TOKEN_KEYS)[];
const PUBLIC_KEY = /^(0[23])?[\da-f]{64}$/;

const creationSchema = z.object({
  name: z.string(),
  symbol: z.string(),
  memo: z.string(),
  decimals: z.number(),
  initialSupply: int64,
  maxSupply: int64,
  treasury: accountName.nullish(),
  adminKey: anyKey.nullish(),
  supplyKey: anyKey.nullish(),
  freezeKey: anyKey.nullish(),
  wipeKey: anyKey.nullish(),
  pauseKey: anyKey.nullish(),
  feeScheduleKey: anyKey.nullish(),
  /** 1 is non-fungible. */
  tokenType: z.number(),
  /** 1 is finite. */
  supplyType: z.number(),
  expiry: seconds.nullish(),
  autoRenewAccount: accountName.nullish(),
  autoRenewPeriod: seconds.nullish(),
  freezeDefault: z.literal(false).optional(),
  kycKey: absent,
  customFees: none.optional(),
});

export type TokenCreation = z.output<typeof creationSchema>;

export const tokenCreation = operation(
  'TOKENCREATION',
  creationSchema,
  (body) =>
    DOLLARS.token * (body.feeScheduleKey ? 2 : 1) +
    DOLLARS.key * Math.max(KEY_NAMES.filter((name) => body[name]).length - 1, 0),
  (body, context) => {
    const { state, at, requireSignature } = context;
    const { name, symbol, memo, decimals, initialSupply, maxSupply } = body;
    ensure(name, 'MISSING_TOKEN_NAME');
    ensure(symbol, 'MISSING_TOKEN_SYMBOL');
    checkText(name, 'TOKEN_NAME_TOO_LONG');
    checkText(symbol, 'TOKEN_SYMBOL_TOO_LONG');
    checkText(memo);
    checkSupply(body);
    const treasury = state.find(body.treasury ?? '');
    ensure(treasury && treasury.deletedAt === undefined, 'INVALID_TREASURY_ACCOUNT_FOR_TOKEN');
    requireSignature(treasury.key);
    const keys = keysOf(body, context);
    checkExpiry(body, context);
    const id = state.newId();
    const fields = { id, name, symbol, memo, decimals, initialSupply, maxSupply, keys };
    state.tokens.set(id, { ...fields, isNft: body.tokenType === 1, treasury: treasury.id, createdAt: at });
    treasury.tokens.add(id);
    return {
      entityId: id,
      movements: [{ account: treasury.id, token: id, amount: initialSupply }],
      receipt: { tokenID: { tokenNum: entityNumber(id) } },
    };
  },
);

function checkSupply({ tokenType, supplyType, initialSupply, maxSupply, decimals, supplyKey }: TokenCreation): void {
  const isNft = tokenType === 1;
  ensure(supplyType === 1 ? maxSupply > 0n : maxSupply === 0n, 'INVALID_TOKEN_MAX_SUPPLY');
  const most = isNft ? 0n : maxSupply || LIMITS.amount;
  ensure(isBetween(initialSupply, { from: 0n, to: most }), 'INVALID_TOKEN_INITIAL_SUPPLY');
  ensure(isNft ? decimals === 0 : decimals >= 0, 'INVALID_TOKEN_DECIMALS');
  ensure(!isNft || supplyKey, 'TOKEN_HAS_NO_SUPPLY_KEY');
}

function keysOf(body: TokenCreation, { state, requireSignature }: OperationContext): Token['keys'] {
  const keys: Token['keys'] = {};
  for (const name of KEY_NAMES) {
    const key = body[name];
    if (!key) continue;
    const holder = state.find(key);
    ensure(holder ? isContract(holder) : PUBLIC_KEY.test(key), TOKEN_KEYS[name]);
    keys[name] = holder?.id ?? key;
  }
  if (keys.adminKey) requireSignature(keys.adminKey);
  return keys;
}

function checkExpiry({ expiry, autoRenewAccount, autoRenewPeriod }: TokenCreation, context: OperationContext): void {
  const now = context.at / NANOS_IN_SECOND;
  if (autoRenewAccount) {
    const account = context.state.find(autoRenewAccount);
    ensure(account, 'INVALID_AUTORENEW_ACCOUNT');
    context.requireSignature(account.key);
  }
  const hasPeriod = typeof autoRenewPeriod === 'bigint';
  ensure(!hasPeriod || isBetween(autoRenewPeriod, LIMITS.renewalSeconds), 'INVALID_RENEWAL_PERIOD');
  const end = hasPeriod && (autoRenewAccount || !expiry) ? now + autoRenewPeriod : (expiry ?? 0n);
  ensure(isBetween(end - now, { from: 1n, to: LIMITS.lifetimeSeconds }), 'INVALID_EXPIRATION_TIME');
}

export const tokenAssociate = operation(
  'TOKENASSOCIATE',
  z.object({ account: accountName, tokens: z.array(tokenId) }),
  ({ tokens }) => DOLLARS.association * Math.max(tokens.length, 1),
  (body, { state, requireSignature }) => {
    const account = state.liveAccount(body.account);
    requireSignature(account.key);
    for (const token of body.tokens) {
      ensure(state.tokens.has(token), 'INVALID_TOKEN_ID');
      ensure(!account.tokens.has(token), 'TOKEN_ALREADY_ASSOCIATED_TO_ACCOUNT');
      account.tokens.add(token);
    }
    return { entityId: account.id };
  },
);

function suppliedToken(id: string, { state, requireSignature }: OperationContext): Token {
  const token = state.tokens.get(id);
  ensure(token, 'INVALID_TOKEN_ID');
  ensure(token.keys.supplyKey, 'TOKEN_HAS_NO_SUPPLY_KEY');
  requireSignature(token.keys.supplyKey);
  return token;
}

export const tokenMint = operation(
  'TOKENMINT',
  z.object({ token: tokenId, amount: int64, metadata: z.array(bytes) }),
  ({ metadata }) => DOLLARS.nft * metadata.length || DOLLARS.supplyChange,
  ({ token: id, amount, metadata }, context) => {
    const { state, at } = context;
    const { isNft, treasury, maxSupply } = suppliedToken(id, context);
    ensure(amount === 0n || metadata.length === 0, 'INVALID_TRANSACTION_BODY');
    ensure(isNft === metadata.length > 0, isNft ? 'INVALID_TOKEN_MINT_METADATA' : 'INVALID_TOKEN_MINT_AMOUNT');
    ensure(metadata.length <= LIMITS.listLength, 'BATCH_SIZE_LIMIT_EXCEEDED');
    for (const { length } of metadata) ensure(length <= LIMITS.textBytes, 'METADATA_TOO_LONG');
    const supply = state.supply(id) + amount + BigInt(metadata.length);
    ensure(amount >= 0n && supply <= LIMITS.amount, 'INVALID_TOKEN_MINT_AMOUNT');
    ensure(!maxSupply || supply <= maxSupply, 'TOKEN_MAX_SUPPLY_REACHED');
    const minted = state.nfts().filter(({ token }) => token === id).length;
    const nfts = metadata.map((data, index) => ({
      token: id,
      serial: BigInt(minted + index + 1),
      owner: treasury,
      metadata: Buffer.from(data),
      createdAt: at,
    }));
    return {
      entityId: id,
      movements: [{ account: treasury, token: id, amount }],
      nfts,
      receipt: { newTotalSupply: String(supply), serialNumbers: nfts.map(({ serial }) => String(serial)) },
    };
  },
);

export const tokenBurn = operation(
  'TOKENBURN',
  z.object({ token: tokenId, amount: int64, serialNumbers: z.array(int64) }),
  () => DOLLARS.supplyChange,
  ({ token: id, amount, serialNumbers }, context) => {
    const { state } = context;
    const { isNft, treasury } = suppliedToken(id, context);
    ensure(amount >= 0n && !(isNft && amount > 0n), 'INVALID_TOKEN_BURN_AMOUNT');
    ensure(isNft === serialNumbers.length > 0, 'INVALID_TOKEN_BURN_METADATA');
    ensure(serialNumbers.length <= LIMITS.listLength, 'BATCH_SIZE_LIMIT_EXCEEDED');
    ensure(amount <= state.balance(treasury, id), 'INSUFFICIENT_TOKEN_BALANCE');
    const nfts = [...new Set(serialNumbers)].map((serial) => {
      const nft = state.nft(id, serial);
      ensure(nft, 'INVALID_NFT_ID');
      ensure(nft.owner === treasury, 'TREASURY_MUST_OWN_BURNED_NFT');
      return { ...nft, from: treasury, owner: undefined, spender: undefined };
    });
    return {
      entityId: id,
      movements: [{ account: treasury, token: id, amount: -amount }],
      nfts,
      receipt: { newTotalSupply: String(state.supply(id) - amount - BigInt(nfts.length)) },
    };
  },
);
