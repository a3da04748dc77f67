import { z } from 'zod';
import { LIMITS } from './limits.js';
import { operation, type OperationContext } from './operation.js';
import { DOLLARS } from './prices.js';
import { ensure, type Allowance, type NftChange } from './state.js';
import { accountName, int64, tokenId } from './wire.js';

const parties = { owner: accountName.nullish(), spender: accountName };
const amountGrant = z.object({ ...parties, tokenId: tokenId.optional(), amount: int64 });
const nftGrant = z.object({
  ...parties,
  tokenId,
  serialNumbers: z.array(int64),
  approvedForAll: z.object({ value: z.boolean() }).nullish(),
  delegatingSpender: accountName.nullish(),
});

export const cryptoApproveAllowance = operation(
  'CRYPTOAPPROVEALLOWANCE',
  z.object({
    cryptoAllowances: z.array(amountGrant),
    tokenAllowances: z.array(amountGrant),
    nftAllowances: z.array(nftGrant),
  }),
  (body) => DOLLARS.allowance * Math.max(Object.values(body).flat().length, 1),
  ({ cryptoAllowances, tokenAllowances, nftAllowances }, context) => {
    const allowances = [
      ...[...cryptoAllowances, ...tokenAllowances].map((grant) => grantAmount(grant, context)),
      ...nftAllowances.flatMap((grant) => grantAll(grant, context)),
    ];
    const nfts = nftAllowances.flatMap((grant) => grantSerials(grant, context));
    const count = allowances.length + nfts.length;
    ensure(count > 0, 'EMPTY_ALLOWANCES');
    ensure(count <= LIMITS.allowancesAtOnce, 'MAX_ALLOWANCES_EXCEEDED');
    const after = context.state.allowances(undefined, allowances);
    for (const { owner } of allowances)
      ensure(
        after.filter((each) => each.owner === owner).length <= LIMITS.allowancesOfAccount,
        'MAX_ALLOWANCES_EXCEEDED',
      );
    return { allowances, nfts };
  },
);

export const cryptoDeleteAllowance = operation(
  'CRYPTODELETEALLOWANCE',
  z.object({ nftAllowances: z.array(z.object({ owner: parties.owner, tokenId, serialNumbers: z.array(int64) })) }),
  () => DOLLARS.allowance,
  ({ nftAllowances }, context) => ({
    nfts: nftAllowances
      .flatMap((grant) => grantSerials({ ...grant, spender: context.payer }, context))
      .map((nft) => ({ ...nft, spender: undefined })),
  }),
);

/** With a `delegatingSpender`, that account signs in the owner's place. */
function partiesOf(
  grant: { owner?: string | null; spender: string; tokenId?: string; delegatingSpender?: string | null },
  { state, payer, requireSignature }: OperationContext,
): Pick<Allowance, 'owner' | 'spender' | 'token'> {
  const [owner, spender, token] = [state.find(grant.owner ?? payer), state.find(grant.spender), grant.tokenId];
  ensure(owner, 'INVALID_ALLOWANCE_OWNER_ID');
  ensure(spender, 'INVALID_ALLOWANCE_SPENDER_ID');
  const signer = state.liveAccount(grant.delegatingSpender ?? owner.id);
  requireSignature(signer.key);
  ensure(
    signer === owner || state.allowance(owner.id, signer.id, token),
    'DELEGATING_SPENDER_DOES_NOT_HAVE_APPROVE_FOR_ALL',
  );
  ensure(!token || state.tokens.has(token), 'INVALID_TOKEN_ID');
  ensure(!token || owner.tokens.has(token), 'TOKEN_NOT_ASSOCIATED_TO_ACCOUNT');
  return { owner: owner.id, spender: spender.id, token };
}

function grantAmount({ amount, ...grant }: z.output<typeof amountGrant>, context: OperationContext): Allowance {
  const between = partiesOf(grant, context);
  const token = context.state.tokens.get(between.token ?? '');
  ensure(!token?.isNft, 'NFT_IN_FUNGIBLE_TOKEN_ALLOWANCES');
  // A fungible token allows it, as ERC-20 does.
  ensure(token || between.owner !== between.spender, 'SPENDER_ACCOUNT_SAME_AS_OWNER');
  ensure(amount >= 0n, 'NEGATIVE_ALLOWANCE_AMOUNT');
  ensure(amount <= (token?.maxSupply || LIMITS.amount), 'AMOUNT_EXCEEDS_TOKEN_MAX_SUPPLY');
  return { ...between, amount, granted: amount };
}

function grantAll(grant: z.output<typeof nftGrant>, context: OperationContext): Allowance[] {
  const between = partiesOf(grant, context);
  ensure(context.state.tokens.get(grant.tokenId)?.isNft, 'FUNGIBLE_TOKEN_IN_NFT_ALLOWANCES');
  ensure(between.owner !== between.spender, 'SPENDER_ACCOUNT_SAME_AS_OWNER');
  if (!grant.approvedForAll) return [];
  ensure(!grant.delegatingSpender, 'DELEGATING_SPENDER_CANNOT_GRANT_APPROVE_FOR_ALL');
  const amount = BigInt(grant.approvedForAll.value);
  return [{ ...between, amount, granted: amount }];
}

function grantSerials(grant: z.output<typeof nftGrant>, context: OperationContext): NftChange[] {
  const { owner, spender } = partiesOf(grant, context);
  return grant.serialNumbers.map((serial) => {
    const nft = context.state.nft(grant.tokenId, serial);
    ensure(nft, 'INVALID_TOKEN_NFT_SERIAL_NUMBER');
    ensure(nft.owner === owner, 'SENDER_DOES_NOT_OWN_NFT_SERIAL_NO');
    return { ...nft, from: owner, spender };
  });
}
