import { z } from 'zod';
import { entityNumber } from '../units.js';
import { operation } from './operation.js';
import { ensure, netted, total, type Movement } from './state.js';
import { absent, accountName, hex, int64, isEcdsa, none, publicKey, tokenId } from './wire.js';

export const cryptoCreateAccount = operation(
  'CRYPTOCREATEACCOUNT',
  z.object({
    key: publicKey,
    initialBalance: int64,
    alias: hex,
    maxAutomaticTokenAssociations: z.number(),
    receiverSigRequired: z.literal(false),
  }),
  ({ key, initialBalance, alias, maxAutomaticTokenAssociations }, { sdk, state, payer, at, ...context }) => {
    const evmAddress = alias ? `0x${alias}` : undefined;
    if (evmAddress) {
      ensure(isEcdsa(key) && sdk.PublicKey.fromStringECDSA(key).toEvmAddress() === alias, 'NOT_SUPPORTED');
      context.requireSignature(key);
      const holder = state.find(evmAddress);
      ensure(!holder || holder.deletedAt !== undefined, 'ALIAS_ALREADY_ASSIGNED');
    }
    ensure(initialBalance >= 0n, 'INVALID_INITIAL_BALANCE');
    ensure(context.spendable(payer) >= initialBalance, 'INSUFFICIENT_PAYER_BALANCE');
    const { id } = state.addAccount({
      key,
      evmAddress,
      freeAssociations: maxAutomaticTokenAssociations,
      createdAt: at,
    });
    return {
      entityId: id,
      movements: [
        { account: payer, amount: -initialBalance },
        { account: id, amount: initialBalance },
      ],
      receipt: { accountID: { accountNum: entityNumber(id) } },
    };
  },
);

const amounts = z.array(z.object({ accountID: accountName, amount: int64, isApproval: z.literal(false) }));

export const cryptoTransfer = operation(
  'CRYPTOTRANSFER',
  z.object({
    transfers: z.object({ accountAmounts: amounts }).nullish(),
    tokenTransfers: z.array(
      z.object({ token: tokenId, transfers: amounts, nftTransfers: none, expectedDecimals: absent }),
    ),
  }),
  ({ transfers, tokenTransfers }, { state, spendable, requireSignature, recipient }) => {
    const lists = [{ token: undefined, transfers: transfers?.accountAmounts ?? [] }, ...tokenTransfers];
    const movements = netted(
      lists.flatMap(({ token, transfers: list }): Movement[] => {
        ensure(!token || state.tokens.has(token), 'INVALID_TOKEN_ID');
        const moved = list.map(({ accountID, amount }) => ({
          account: (amount > 0n ? recipient(accountID) : state.liveAccount(accountID)).id,
          amount,
          token,
        }));
        ensure(total(moved) === 0n, token ? 'TRANSFERS_NOT_ZERO_SUM_FOR_TOKEN' : 'INVALID_ACCOUNT_AMOUNTS');
        return moved;
      }),
    );
    for (const { account: id, amount, token } of movements) {
      const { key, tokens, freeAssociations } = state.liveAccount(id);
      if (amount < 0n) requireSignature(key);
      ensure(!token || tokens.has(token) || (amount > 0n && freeAssociations !== 0), 'TOKEN_NOT_ASSOCIATED_TO_ACCOUNT');
      ensure(
        spendable(id, token) + amount >= 0n,
        token ? 'INSUFFICIENT_TOKEN_BALANCE' : 'INSUFFICIENT_ACCOUNT_BALANCE',
      );
    }
    for (const { account: id, token } of movements) {
      const account = state.liveAccount(id);
      if (!token || account.tokens.has(token)) continue;
      account.tokens.add(token);
      if (account.freeAssociations > 0) account.freeAssociations--;
    }
    return { movements };
  },
);

export const cryptoDelete = operation(
  'CRYPTODELETE',
  z.object({ deleteAccountID: accountName, transferAccountID: accountName }),
  ({ deleteAccountID, transferAccountID }, { state, at, spendable, requireSignature }) => {
    const [account, recipient] = [state.liveAccount(deleteAccountID), state.liveAccount(transferAccountID)];
    ensure(account !== recipient, 'TRANSFER_ACCOUNT_SAME_AS_DELETE_ACCOUNT');
    requireSignature(account.key);
    ensure(![...state.tokens.values()].some(({ treasury }) => treasury === account.id), 'ACCOUNT_IS_TREASURY');
    ensure(
      [...account.tokens].every((token) => spendable(account.id, token) === 0n),
      'TRANSACTION_REQUIRES_ZERO_TOKEN_BALANCES',
    );
    account.deletedAt = at;
    const amount = spendable(account.id);
    return {
      entityId: account.id,
      movements: [
        { account: account.id, amount: -amount },
        { account: recipient.id, amount },
      ],
    };
  },
);
