import { toBeHex, zeroPadValue } from 'ethers/utils';
import { TRANSFER_TOPIC } from '../../solidity.js';
import { longZeroAddress } from '../../units.js';
import { cryptoTransfer } from '../accounts.js';
import type { Operation } from '../operation.js';
import type { PendingTransaction } from '../pending.js';
import { addressOf, attempt, ensure, type Account, type Effect, type Log } from '../state.js';
import type { Wire } from '../wire.js';

// What the token service and a token's ERC-20 view share: both run the ledger's own operations, as child transactions.
export interface TokenCall {
  wire: Wire;
  pending: PendingTransaction;
  caller: Account | undefined;
  /** In tinybars. */
  value: bigint;
  /** Takes a fee from the caller. */
  charge(tinybars: bigint): void;
  /** The ledger's name for an address. */
  nameOf(address: string): string;
}

export interface Dispatched {
  status: string;
  code: number;
  effect?: Effect;
}

/** Only the caller's own key counts as having signed: a contract cannot act with the signature of the wallet that called it. */
export function dispatch<Body>(
  operation: Operation<Body>,
  body: Body,
  { wire, pending, caller }: TokenCall,
  unsigned = 'INVALID_FULL_PREFIX_SIGNATURE_FOR_PRECOMPILE',
): Dispatched {
  const { state, at, payer } = pending;
  const undo = state.snapshot();
  const { status, value: effect } = attempt(() =>
    operation.apply(body, {
      sdk: wire.sdk,
      state,
      payer,
      at,
      spendable: (account, token) => state.balance(account, token),
      requireSignature: (key) => ensure(key && key === caller?.key, unsigned),
      recipient: (name) => pending.recipient(name),
    }),
  );
  if (!effect) undo();
  pending.addChild(operation.name, status, effect);
  return { status, code: wire.proto.ResponseCodeEnum[status]!, effect };
}

export function tokenIdAt(address: string, { pending }: TokenCall): string {
  return pending.state.findToken(address.toLowerCase())?.id ?? address;
}

export type TokenTransfers = { token: string; amounts: [address: string, amount: bigint][] }[];

export function transferTokens(lists: TokenTransfers, call: TokenCall): Dispatched & { logs: Log[] } {
  const tokenTransfers = lists.map(({ token, amounts }) => ({
    token: tokenIdAt(token, call),
    transfers: amounts.map(([address, amount]) => ({
      accountID: call.nameOf(address),
      amount,
      isApproval: false as const,
    })),
    nftTransfers: [] as [],
  }));
  // Without the sender's key, Hedera tries an allowance, and this ledger has none.
  const result = dispatch(cryptoTransfer, { tokenTransfers }, call, 'SPENDER_DOES_NOT_HAVE_ALLOWANCE');
  const movements = result.effect?.movements ?? [];
  const topicOf = (id: string): string => zeroPadValue(addressOf(call.pending.state.liveAccount(id)), 32);
  const logs = movements
    .filter(({ amount }) => amount > 0n)
    .map(({ account, amount, token = '' }) => {
      const sender = movements.find((movement) => movement.token === token && movement.amount < 0n)!;
      const topics = [TRANSFER_TOPIC, topicOf(sender.account), topicOf(account)];
      return { address: longZeroAddress(token), topics, data: toBeHex(amount, 32) };
    });
  return { ...result, logs };
}
