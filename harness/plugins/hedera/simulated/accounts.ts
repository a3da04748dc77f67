import { z } from 'zod';
import { entityNumber } from '../units.js';
import { checkEntity } from './limits.js';
import { operation } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure, notSimulated } from './state.js';
import { accountName, hex, int64, isEcdsa, publicKey, seconds } from './wire.js';

export const cryptoCreateAccount = operation(
  'CRYPTOCREATEACCOUNT',
  z.object({
    key: publicKey,
    initialBalance: int64,
    alias: hex,
    memo: z.string(),
    autoRenewPeriod: seconds.nullish(),
    maxAutomaticTokenAssociations: z.number(),
    receiverSigRequired: z.literal(false),
  }),
  () => DOLLARS.account,
  (body, { sdk, state, payer, at, ...context }) => {
    const { key, initialBalance, alias, memo, maxAutomaticTokenAssociations } = body;
    checkEntity(body);
    const evmAddress = alias ? `0x${alias}` : undefined;
    if (evmAddress) {
      if (!isEcdsa(key) || sdk.PublicKey.fromStringECDSA(key).toEvmAddress() !== alias)
        notSimulated("An alias that is not the address of the account's key");
      context.requireSignature(key);
      const holder = state.find(evmAddress);
      ensure(!holder || holder.deletedAt !== undefined, 'ALIAS_ALREADY_ASSIGNED');
    }
    ensure(initialBalance >= 0n, 'INVALID_INITIAL_BALANCE');
    ensure(context.spendable(payer) >= initialBalance, 'INSUFFICIENT_PAYER_BALANCE');
    const { id } = state.addAccount({
      key,
      evmAddress,
      memo,
      maxAssociations: maxAutomaticTokenAssociations,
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

export const cryptoDelete = operation(
  'CRYPTODELETE',
  z.object({ deleteAccountID: accountName, transferAccountID: accountName }),
  () => DOLLARS.accountDeletion,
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
