import { z } from 'zod';
import { LIMITS } from './limits.js';
import { operation, type OperationContext } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure, netted, total, type Allowance, type Movement, type NftChange, type State } from './state.js';
import { accountName, int64, tokenId } from './wire.js';

const amounts = z.array(z.object({ accountID: accountName, amount: int64, isApproval: z.boolean() }));
const nftTransfer = z.object({
  senderAccountID: accountName,
  receiverAccountID: accountName,
  serialNumber: int64,
  isApproval: z.boolean(),
});
const tokenList = z.object({
  token: tokenId,
  transfers: amounts,
  nftTransfers: z.array(nftTransfer),
  expectedDecimals: z.object({ value: z.number() }).nullish(),
});

export type TokenList = z.output<typeof tokenList>;

export const cryptoTransfer = operation(
  'CRYPTOTRANSFER',
  z.object({ transfers: z.object({ accountAmounts: amounts }).nullish(), tokenTransfers: z.array(tokenList) }),
  ({ transfers, tokenTransfers }) => {
    const ofHbar = DOLLARS.transfer * Math.max((transfers?.accountAmounts.length ?? 0) - 1, 0);
    const pairs = tokenTransfers.reduce((sum, list) => sum + list.transfers.length / 2 + list.nftTransfers.length, 0);
    return ofHbar + DOLLARS.tokenTransfer * pairs || DOLLARS.transfer;
  },
  ({ transfers, tokenTransfers }, context) => {
    const hbar = transfers?.accountAmounts ?? [];
    const fits = (list: unknown[]): boolean => list.length <= LIMITS.listLength;
    ensure(fits(hbar), 'TRANSFER_LIST_SIZE_LIMIT_EXCEEDED');
    ensure(fits(tokenTransfers.flatMap((list) => list.transfers)), 'TOKEN_TRANSFER_LIST_SIZE_LIMIT_EXCEEDED');
    ensure(fits(tokenTransfers.flatMap((list) => list.nftTransfers)), 'BATCH_SIZE_LIMIT_EXCEEDED');
    for (const list of tokenTransfers) checkToken(list, context.state);

    const moved = [
      ...movementsOf(hbar, undefined, context),
      ...tokenTransfers.flatMap((list) => movementsOf(list.transfers, list.token, context)),
    ];
    const allowances = moved.filter(({ amount }) => amount < 0n).flatMap((debit) => authorise(debit, context));
    const movements = netted(moved);
    const nfts = tokenTransfers.flatMap((list) => moveNfts(list, context));
    // An amount of 0 needs an association too.
    const credits = [...moved, ...nfts.map(({ owner, token }) => ({ account: owner!, token, amount: 1n }))];
    const associations = credits.filter((credit) => associateIfNeeded(credit, context.state)).length;
    for (const { account, amount, token } of movements) {
      const lack = token ? 'INSUFFICIENT_TOKEN_BALANCE' : 'INSUFFICIENT_ACCOUNT_BALANCE';
      ensure(context.spendable(account, token) + amount >= 0n, lack);
    }
    return { movements, nfts, allowances, associations };
  },
);

function checkToken({ token: id, transfers, nftTransfers, expectedDecimals }: TokenList, state: State): void {
  const token = state.tokens.get(id);
  ensure(token, 'INVALID_TOKEN_ID');
  ensure(transfers.length + nftTransfers.length > 0, 'EMPTY_TOKEN_TRANSFER_ACCOUNT_AMOUNTS');
  ensure(!token.isNft || transfers.length === 0, 'ACCOUNT_AMOUNT_TRANSFERS_ONLY_ALLOWED_FOR_FUNGIBLE_COMMON');
  ensure(token.isNft || nftTransfers.length === 0, 'INVALID_NFT_ID');
  ensure(!expectedDecimals || expectedDecimals.value === token.decimals, 'UNEXPECTED_TOKEN_DECIMALS');
}

function movementsOf(list: TokenList['transfers'], token: string | undefined, context: OperationContext): Movement[] {
  const moved = list.map(({ accountID, amount, isApproval }) => ({
    account: (amount > 0n ? context.recipient(accountID) : context.state.liveAccount(accountID)).id,
    amount,
    token,
    ...(isApproval && { isApproval }),
  }));
  ensure(total(moved) === 0n, token ? 'TRANSFERS_NOT_ZERO_SUM_FOR_TOKEN' : 'INVALID_ACCOUNT_AMOUNTS');
  ensure(new Set(moved.map(({ account }) => account)).size === moved.length, 'ACCOUNT_REPEATED_IN_ACCOUNT_AMOUNTS');
  return moved;
}

/** Returns what is left of the allowance, if the debit uses one. */
function authorise({ account, amount, token, isApproval }: Movement, context: OperationContext): Allowance[] {
  const { state, payer } = context;
  if (!isApproval) {
    context.requireSignature(state.liveAccount(account).key);
    return [];
  }
  const allowance = state.allowance(account, payer, token);
  ensure(allowance, 'SPENDER_DOES_NOT_HAVE_ALLOWANCE');
  ensure(allowance.amount + amount >= 0n, 'AMOUNT_EXCEEDS_ALLOWANCE');
  return [{ ...allowance, amount: allowance.amount + amount }];
}

function moveNfts({ token, nftTransfers }: TokenList, context: OperationContext): NftChange[] {
  const { state, payer } = context;
  const moves: NftChange[] = [];
  for (const { senderAccountID, receiverAccountID, serialNumber, isApproval } of nftTransfers) {
    ensure(!moves.some(({ serial }) => serial === serialNumber), 'INVALID_ACCOUNT_AMOUNTS');
    const nft = state.nft(token, serialNumber);
    const [sender, receiver] = [state.liveAccount(senderAccountID), context.recipient(receiverAccountID)];
    ensure(nft, 'INVALID_NFT_ID');
    ensure(sender !== receiver, 'ACCOUNT_REPEATED_IN_ACCOUNT_AMOUNTS');
    const isAllowed = nft.spender === payer || state.allowance(sender.id, payer, token);
    if (isApproval) ensure(isAllowed, 'SPENDER_DOES_NOT_HAVE_ALLOWANCE');
    else context.requireSignature(sender.key);
    ensure(nft.owner === sender.id, 'SENDER_DOES_NOT_OWN_NFT_SERIAL_NO');
    moves.push({ ...nft, from: sender.id, owner: receiver.id, spender: undefined, isApproval });
  }
  return moves;
}

/** Says whether it used one of the account's automatic associations. */
function associateIfNeeded({ account: id, amount, token }: Movement, state: State): boolean {
  const account = state.liveAccount(id);
  if (!token || account.tokens.has(token)) return false;
  const { maxAssociations, usedAssociations = 0 } = account;
  ensure(amount >= 0n && maxAssociations !== 0, 'TOKEN_NOT_ASSOCIATED_TO_ACCOUNT');
  ensure(maxAssociations < 0 || usedAssociations < maxAssociations, 'NO_REMAINING_AUTOMATIC_ASSOCIATIONS');
  account.tokens.add(token);
  account.usedAssociations = usedAssociations + 1;
  return true;
}
